"""Files, named streams and messages in; batches out."""

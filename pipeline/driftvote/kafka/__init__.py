"""Topics, transactions, snapshots in Faust tables, and a local broker."""

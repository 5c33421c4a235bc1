"""Base learners. A member offers supports, learns a record, and can be reset."""

"""One adapter per source, and the HTTP client they share."""

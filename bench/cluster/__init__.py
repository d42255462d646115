"""What daemons cost while simulated ranks report to them."""

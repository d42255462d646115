"""What the tests of one topic share. What all of them use is in harness."""

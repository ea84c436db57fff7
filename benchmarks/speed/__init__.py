"""Every public function, timed through each interface beside the peer for its job."""

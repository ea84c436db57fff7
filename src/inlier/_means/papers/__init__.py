"""The spectral filter and SIFT, which are told sigma and come with proofs."""

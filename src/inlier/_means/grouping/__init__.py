"""Finds the groups behind `list_means`: cut a subsample into cells, join them in a tree, choose its nodes."""

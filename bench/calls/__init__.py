"""Calls spanwide and its peers, through the C libraries that are built from this folder."""

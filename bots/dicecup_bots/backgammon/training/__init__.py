"""Teaches the network, from nothing but its own play."""

"""Boards, bitstreams and area."""

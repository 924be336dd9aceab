# Bitstreams, boards and area.

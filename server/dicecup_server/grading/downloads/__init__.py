"""How each learning system names the files of its download. A new one is a `Reader`, and a line in `hand_ins.py`."""

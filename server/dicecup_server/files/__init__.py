"""Every format of file that Dicecup reads or writes."""

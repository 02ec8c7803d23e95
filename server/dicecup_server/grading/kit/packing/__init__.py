"""Makes the kit's wheel from the installed source. None of this package goes into the wheel."""

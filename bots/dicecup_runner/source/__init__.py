"""From files to a bot: find, unpack, snapshot, fingerprint and build."""

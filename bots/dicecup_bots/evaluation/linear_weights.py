from collections import defaultdict
WEIGHTS = defaultdict(lambda: (0,0,0,0))

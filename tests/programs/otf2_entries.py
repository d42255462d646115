"""For each host of an archive, when it entered a region, in ns since the epoch, as JSON."""

import json
import sys
from collections import defaultdict

import otf2

entries = defaultdict(list)
with otf2.reader.open(sys.argv[1]) as trace:
    clock = trace.definitions.clock_properties
    start_ns = clock.realtime_timestamp - clock.global_offset
    for location, event in trace.events:
        if isinstance(event, otf2.events.Enter) and event.region.name == sys.argv[2]:
            entries[location.group.system_tree_parent.name].append(start_ns + event.time)
json.dump(entries, sys.stdout)

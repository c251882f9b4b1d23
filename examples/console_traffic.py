#!/usr/bin/env python3
"""Prints made-up requests of a shop for console.conf, until it is stopped. Every two minutes one
host has a bad spell, and now and then a line is cut short."""

import json
import math
import random
import time

PATHS = {"/": 20, "/search": 80, "/item": 45, "/cart": 60, "/checkout": 220}


def request(now: float) -> str:
    host, path = f"web{random.randint(1, 4)}", random.choice(list(PATHS))
    is_ill = host == "web3" and now % 120 < 40
    (status,) = random.choices([200, 404, 503], [90, 10, 40 if is_ill else 0.4])
    millis = round(PATHS[path] * random.lognormvariate(0.8 if is_ill else 0, 0.4))
    return json.dumps({
        "host": host, "path": path, "status": status, "millis": millis,
        "level": {200: 2, 404: 3, 503: 4}[status], "traceId": f"{random.getrandbits(48):012x}",
        "message": f"GET {path} answered {status} in {millis} ms"})


while True:
    for _ in range(round(random.gauss(20 + 7 * math.sin(time.time() / 25), 3))):
        print(request(time.time())[:40 if random.random() < 0.0002 else None])
    print(end="", flush=True)
    time.sleep(0.1)

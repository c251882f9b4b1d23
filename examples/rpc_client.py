"""Sends each line of standard input to `setsuna -server`, as a record of its words.

Usage: rpc_client.py [PORT] < lines
"""

import socket
import sys

import msgpack  # type: ignore[import]

RESULTS = {-9: "the wrong number of fields", -1: "a fault in the server"}


def main() -> None:
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 10028
    with socket.create_connection(("127.0.0.1", port)) as server:
        replies = msgpack.Unpacker(server.makefile("rb", buffering=0))
        for number, line in enumerate(sys.stdin, 1):
            server.sendall(msgpack.packb([0, number, "next", [line.split()]]))
            _, _, error, result = next(replies)
            if error or result != 0:
                sys.exit(f"line {number} was refused: {error or RESULTS[result]}")


if __name__ == "__main__":
    main()

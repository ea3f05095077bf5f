"""Commands that users are told to run, quoted so that they can be pasted."""

import shlex


def command(*words: object) -> str:
    return shlex.join(["calibrate", *map(str, words)])

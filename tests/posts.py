"""A clean post, and the faults that tests put into it."""

from pathlib import Path

POST = """\
# Mending a bicycle puncture

A flat tyre on the way to work costs ten minutes once you know the routine.

## Getting the wheel off

Shift to the smallest sprocket before you open the quick release. Rim brakes need unhooking too.

```sh
echo "delve into a tapestry of TODO"
```

## Finding the hole

Pump up the inner tube and hold it under water to see where bubbles rise. Mark the spot with chalk.

| Hole | Cause |
|---|---|
| Two slits | A kerb |

## Gluing the patch

Roughen the rubber with sandpaper, then spread a thin coat of cement.[^1] Wait until it looks dry.

## Conclusion

Practise once at home, in daylight.

[^1]: Old cement goes stringy.
"""
REPEAT = "Inflate the inner tube and hold it under water to see where the bubbles come up."
LAST = "Wait until it looks dry."
ECHOING = POST.replace(LAST, f"{LAST} {REPEAT}")


def ending_with(text):
    """The post, with more text at the end of its last body section."""
    return POST.replace(LAST, f"{LAST} {text}")


def saved(text, name="post.md"):
    Path(name).write_bytes(text.encode())
    return name

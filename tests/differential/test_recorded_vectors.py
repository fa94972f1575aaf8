"""Every single-instruction result that other projects recorded. They are outside data, in ../shared/vectors."""

import gzip

from harness import halfstep, shared


def test_every_vector_matches():
    paths = sorted(shared("vectors").glob("*.txt.gz"))
    assert paths
    for path in paths:
        count = gzip.decompress(path.read_bytes()).count(b" -> ")
        result = halfstep("check", "--keep-going", path)
        assert result.returncode == 0 and f": {count} cases match" in result.stdout, result.stdout + result.stderr

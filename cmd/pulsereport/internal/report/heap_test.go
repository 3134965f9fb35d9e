package report

import "testing"

func TestOnlyAHeapOfFewPointersOrALargeOneIsCollectedSooner(t *testing.T) {
	for _, c := range []struct {
		live, scanned uint64
		want          int
	}{{0, 0, 250}, {8, 1, 125}, {40, 30, 100}, {40, 8, 40}, {100, 1, 20}, {200, 190, 20}} {
		if got := growthPercent(c.live<<20, c.scanned<<20); got != c.want {
			t.Errorf("%d MiB, %d of them with pointers, may grow by %d%%, want %d%%", c.live, c.scanned, got, c.want)
		}
	}
}

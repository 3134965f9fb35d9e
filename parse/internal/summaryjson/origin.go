package summaryjson

import (
	"fmt"
	"time"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

func originOf(stored *store.Revision) (origin model.Origin, err error) {
	origin = model.Origin{Commit: orEmpty(stored.Commit), Modified: stored.Modified,
		Depth: max(0, orEmpty(stored.CommitDepth))}
	if stored.Date == nil {
		return origin, nil
	}
	if origin.Date, err = time.Parse(time.RFC3339, *stored.Date); err != nil {
		return origin, fmt.Errorf("its date %.40q is not of the form 2026-03-01T10:00:00Z", *stored.Date)
	}
	return origin, nil
}

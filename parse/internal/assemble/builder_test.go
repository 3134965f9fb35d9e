package assemble

import (
	"errors"
	"testing"

	"github.com/pulsereport/pulsereport/model"
)

func TestRecordsAreLimited(t *testing.T) {
	b := New("log", "")
	b.Run.Records = make([]model.Record, MaxRecords, MaxRecords+1)
	if err := b.Err(7); err != nil {
		t.Errorf("at the limit, the error is %v", err)
	}
	if b.Add(model.Record{}); !errors.Is(b.Err(7), ErrTooManyRecords) {
		t.Errorf("past the limit, the error is %v", b.Err(7))
	}
}

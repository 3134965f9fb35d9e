// Package nvsmi reads what nvidia-smi writes with --query-gpu and with dmon. Both
// give one signal for each column and GPU, named after the query's fields.
package nvsmi

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/series"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
	"github.com/pulsereport/pulsereport/parse/internal/timetable"
)

var (
	field = regexp.MustCompile(`^(?:(?:utilization|memory|(?:module\.|enforced\.)?power|clocks|temperature|fan|pcie|ecc|encoder|clocks_(?:throttle|event)_reasons\w*)\.[a-z0-9_.]+|pstate)(?: ?\[.*\])?$`)
	// describing are the fields that say what a GPU is, not what it does.
	describing = regexp.MustCompile(`^(?:gpu_)?(?:index|name|uuid|serial|bus_id|count|pci\..*|.*_version|inforom\..*|compute_cap|.*mode(?:\..*)?|display_.*)$`)
)

// IsQuery accepts the header of --query-gpu.
func IsQuery(layout sheet.Layout) bool {
	readings, known := 0, 0
	for _, heading := range layout.Header {
		if heading = strings.ToLower(heading); field.MatchString(heading) {
			readings++
		} else if heading == "timestamp" || describing.MatchString(heading) {
			known++
		}
	}
	return readings > 0 && 2*(readings+known) > layout.Named()
}

// unitOf is the unit that nvidia-smi uses for a field, for a table without one in its header or cells.
func unitOf(name string) string {
	switch group, _, _ := strings.Cut(name, "."); {
	case group == "utilization" || group == "fan":
		return "%"
	case group == "memory":
		return "MiB"
	case group == "clocks":
		return "MHz"
	case group == "temperature":
		return "C"
	case strings.Contains(name, "power.") && name != "power.management":
		return "W"
	}
	return ""
}

// ReadQuery reads the CSV of --query-gpu, with or without units and timestamps.
func ReadQuery(source *text.Source, layout sheet.Layout) (*model.Run, error) {
	columns := timetable.Columns(source, layout)
	for i := range columns {
		column := &columns[i]
		column.Name, column.Layer = strings.ToLower(column.Name), model.GPU
		column.Symbol = cmp.Or(column.Symbol, unitOf(column.Name))
		if describing.MatchString(column.Name) {
			column.Role = timetable.Ignored
		}
	}
	gpus := newNumbering(source, layout)
	run, err := timetable.ReadColumns(source, layout, columns, "nvidia-smi --query-gpu", gpus.device)
	if err == nil && gpus.perRound > 1 {
		run.Warn("assumed-devices", 0, "the rows come %d at a time and name no GPU, so they are read as %[1]d GPUs in turn; add index to --query-gpu", gpus.perRound)
	}
	return run, err
}

// A numbering gives each GPU its index, or else numbers them as they first appear.
type numbering struct {
	index, identity int
	known           map[string]string
	// perRound is above 1 if only the rhythm of the rows tells the GPUs apart.
	perRound, rows int
}

func newNumbering(source *text.Source, layout sheet.Layout) *numbering {
	n := &numbering{index: layout.Column("index"), known: map[string]string{}, perRound: 1,
		identity: layout.Column("uuid", "gpu_uuid", "pci.bus_id", "gpu_bus_id", "pci.bus", "serial", "gpu_serial")}
	if n.index < 0 && n.identity < 0 {
		n.identity = layout.Column("name", "gpu_name")
		n.perRound = rowsPerRound(sheet.Preview(source, layout, 400), layout.Column("timestamp"))
	}
	return n
}

func (n *numbering) device(table *sheet.Table) (string, error) {
	switch n.rows++; {
	case n.index >= 0:
		index, err := table.Parse(visible(table.Cell(n.index)))
		if err != nil || !model.Measured(index) {
			return "", fmt.Errorf("the index %.40q is not the number of a GPU", table.Cell(n.index))
		}
		return strconv.FormatFloat(index, 'f', -1, 64), nil
	case n.perRound > 1:
		return strconv.Itoa((n.rows - 1) % n.perRound), nil
	}
	identity := visible(table.Cell(n.identity))
	if _, known := n.known[identity]; !known {
		n.known[strings.Clone(identity)] = strconv.Itoa(len(n.known))
	}
	return n.known[identity], nil
}

// visible keeps the printing ASCII of a cell. nvidia-smi writes no other, so nothing else can tell GPUs apart.
func visible(cell string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return -1
		}
		return r
	}, cell)
}

// rowsPerRound finds bursts of rows: nvidia-smi reads every GPU within a moment, and then waits.
func rowsPerRound(rows [][]string, timestamp int) int {
	var times []int64
	for _, row := range rows {
		// Times that a spreadsheet cut to the second or minute bunch up by themselves.
		if timestamp >= 0 && timestamp < len(row) && strings.ContainsAny(row[timestamp][len(row[timestamp])/2:], ".,") {
			if moment, err := series.ParseMoment(row[timestamp], series.DayFirst); err == nil {
				times = append(times, moment.NS)
			}
		}
	}
	const mostGPUs = 16
	for size := 2; size <= mostGPUs && 2*size <= len(times); size++ {
		rounds, bursts := 0, 0
		for at := 0; at+size < len(times); at += size {
			if rounds++; times[at+size]-times[at+size-1] > 2*(times[at+size-1]-times[at]) {
				bursts++
			}
		}
		if 10*bursts >= 9*rounds && (rounds > 1 || times[size-1]-times[0] < 50e6) {
			return size
		}
	}
	return 1
}

// Package nsysdb reads the SQLite databases that Nsight Systems exports.
//
// The tables about the recording and its machine hold the program's environment, and are never read.
package nsysdb

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// Matches reports whether the source is an SQLite database.
func Matches(source *text.Source) bool {
	return bytes.HasPrefix(source.Head(), []byte("SQLite format 3\x00"))
}

// IsReport reports whether the source is a .nsys-rep.
func IsReport(source *text.Source) bool {
	return bytes.HasPrefix(source.Head(), []byte("NVIDIA Tegra Profiler Report"))
}

// Read gives the run of a database. Step is the user's choice of marker, if any.
func Read(source *text.Source, step string) (*model.Run, error) {
	path, err := source.File("")
	if err != nil {
		return nil, err
	}
	return read(source.Name, path, step)
}

// ReadReport has Nsight Systems export a report, whose own format is not published.
func ReadReport(source *text.Source, step string) (*model.Run, error) {
	tool, err := exec.LookPath("nsys")
	if err != nil {
		return nil, fmt.Errorf("%s: this is a report of Nsight Systems, and nsys is not on the PATH to export it; "+
			"run `nsys export --type sqlite FILE.nsys-rep` where it is installed, and give the .sqlite", source.Name)
	}
	report, err := source.File(".nsys-rep")
	if err != nil {
		return nil, err
	}
	dir, err := source.Scratch()
	if err != nil {
		return nil, err
	}
	exported := filepath.Join(dir, "export.sqlite")
	if output, err := exec.Command(tool, "export", "--type", "sqlite", "--output", exported,
		report).CombinedOutput(); err != nil {
		output = bytes.TrimSpace(output)
		return nil, fmt.Errorf("%s: nsys could not export the report (%w): %s",
			source.Name, err, text.Excerpt(output[bytes.LastIndexAny(output, "\r\n")+1:]))
	}
	return read(source.Name, exported, step)
}

func read(name, path, step string) (*model.Run, error) {
	r := &reader{
		Trace: commands.New(name, "Nsight Systems"), strings: map[int64]string{}, lanes: map[laneKey]int32{},
		gpuNames: map[int64]string{}, gpuOf: map[[2]int64]int64{},
	}
	if err := r.readTables(path); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if r.Work == 0 {
		return nil, fmt.Errorf("%s: the database holds no GPU kernels or copies; record with `nsys profile --trace=cuda,nvtx`", name)
	}
	r.describeLanes()
	r.Copies = true
	return r.Finish("Nsight Systems database", 0, step)
}

type reader struct {
	*commands.Trace
	db      *database
	strings map[int64]string
	lanes   map[laneKey]int32
	// gpuOf maps a process and its number for a device to the machine's number for it.
	gpuOf    map[[2]int64]int64
	gpuNames map[int64]string
}

func (r *reader) readTables(path string) (err error) {
	if r.db, err = open(path); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.db.Close()) }()
	if !r.db.tables["StringIds"] {
		return errors.New("this SQLite database is no export of Nsight Systems: it has no table StringIds. " +
			"For one of rocprofv3, give what `rocpd2csv` makes of it")
	}
	for _, read := range []func() error{
		r.readStrings, r.readMachine, r.readKernels, r.readCopies, r.readFills, r.readReplays, r.readCalls, r.readRanges,
	} {
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readStrings() error {
	return r.db.scan("StringIds", []string{"id", "value"}, func(row row) error {
		r.strings[row.ColumnInt64(0)] = row.ColumnText(1)
		return nil
	})
}

func (r *reader) readMachine() error {
	return errors.Join(
		r.db.scan("TARGET_INFO_SESSION_START_TIME", []string{"utcEpochNs?"}, func(row row) error {
			r.Base = row.ColumnInt64(0)
			return nil
		}),
		r.db.scan("TARGET_INFO_GPU", []string{"id?", "name?"}, func(row row) error {
			r.gpuNames[row.ColumnInt64(0)] = row.ColumnText(1)
			return nil
		}),
		r.db.scan("TARGET_INFO_CUDA_DEVICE", []string{"pid?", "cudaId?", "gpuId?"}, func(row row) error {
			if gpu, known := row.number(2); known {
				r.gpuOf[[2]int64{row.ColumnInt64(0), row.ColumnInt64(1)}] = gpu
			}
			return nil
		}),
		r.db.scan("MPI_RANKS", []string{"globalTid?", "rank?"}, func(row row) error {
			if rank, known := row.number(1); known && rank >= 0 {
				r.Ranks[processOf(row.ColumnInt64(0))] = int(rank)
			}
			return nil
		}),
	)
}

package parse

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/timeline"
	"github.com/pulsereport/pulsereport/parse/internal/commands"
)

// rankOf gives the rank of a file that holds one process of a job, or [model.None].
func rankOf(run *model.Run) int {
	if run == nil || run.Trace == nil || len(run.Trace.Processes) != 1 {
		return model.None
	}
	return run.Trace.Processes[0].Rank
}

// joinRanks makes one run of the ranks of each job. Step is the user's choice of marker, if any.
func joinRanks(parts []*model.Run, step string) ([]*model.Run, error) {
	var joined []*model.Run
	for _, job := range jobsOf(parts) {
		if len(job) > 1 {
			slices.SortFunc(job, func(a, b *model.Run) int { return rankOf(a) - rankOf(b) })
			if err := mergeRanks(job, step); err != nil {
				return nil, err
			}
		}
		joined = append(joined, job[0])
	}
	return joined, nil
}

// jobsOf tells jobs apart by their directories. Within one, the second file of a rank is of the second job.
// Ranks that each have a directory to themselves are one job too.
func jobsOf(parts []*model.Run) (jobs [][]*model.Run) {
	type place struct {
		dir        string
		size, rank int
	}
	placeOf := func(run *model.Run) place {
		return place{filepath.Dir(run.Name), run.Trace.Processes[0].WorldSize, rankOf(run)}
	}
	ranked := slices.DeleteFunc(slices.Clone(parts), func(run *model.Run) bool { return rankOf(run) == model.None })
	dirs, ranks := map[string]bool{}, map[int]bool{}
	for _, run := range ranked {
		dirs[placeOf(run).dir], ranks[rankOf(run)] = true, true
	}
	scattered := len(dirs) == len(ranked) && len(ranks) == len(ranked)
	earlier, index := map[place]int{}, map[place]int{}
	for _, part := range parts {
		if rankOf(part) == model.None {
			jobs = append(jobs, []*model.Run{part})
			continue
		}
		at := placeOf(part)
		job := place{at.dir, at.size, earlier[at]}
		if earlier[at]++; scattered {
			job.dir = ""
		}
		if _, known := index[job]; !known {
			index[job], jobs = len(jobs), append(jobs, nil)
		}
		jobs[index[job]] = append(jobs[index[job]], part)
	}
	return jobs
}

// mergeRanks adds the others to the first.
func mergeRanks(job []*model.Run, step string) error {
	run, events := job[0], 0
	for _, rank := range job {
		events += len(rank.Trace.Events)
	}
	merged, names := &model.Trace{Events: make([]model.TraceEvent, 0, events), Copies: true}, &commands.Table[string]{}
	for _, rank := range job {
		shift := int64(0)
		if run.Clock.Origin != 0 && rank.Clock.Origin != 0 {
			shift = rank.Clock.Origin - run.Clock.Origin
		}
		appendRank(merged, rank.Trace, names, shift)
		if rank != run {
			run.Inputs, run.Warnings = append(run.Inputs, rank.Inputs...), append(run.Warnings, rank.Warnings...)
			*rank = model.Run{}
		}
	}
	merged.Names, run.Trace = names.All, merged
	if size := merged.Processes[0].WorldSize; len(job) < size {
		run.Warn("missing-ranks", 0, "the run has %d of the job's %d ranks, so the slowest may be missing", len(job), size)
	}
	return timeline.Derive(run, step)
}

func appendRank(into, rank *model.Trace, names *commands.Table[string], shift int64) {
	renamed := make([]int32, len(rank.Names))
	for i, name := range rank.Names {
		renamed[i] = names.Index(name)
	}
	moved := func(index int32, by int) int32 {
		if index == model.None {
			return index
		}
		return index + int32(by)
	}
	first := len(into.Events)
	for _, e := range rank.Events {
		e.Start, e.Name, e.Lane = e.Start+shift, renamed[e.Name], moved(e.Lane, len(into.Lanes))
		if e.Parent, e.Link = moved(e.Parent, first), moved(e.Link, first); e.Detail != model.None {
			e.Detail = renamed[e.Detail]
		}
		into.Events = append(into.Events, e)
	}
	process := int32(len(into.Processes))
	for _, lane := range rank.Lanes {
		name := fmt.Sprintf("rank %d %s", rank.Processes[0].Rank, lane.Name)
		into.Lanes = append(into.Lanes, model.Lane{Name: name, Device: moved(lane.Device, len(into.Devices)), Process: process})
	}
	for _, device := range rank.Devices {
		device.Process = process
		into.Devices = append(into.Devices, device)
	}
	into.Processes, into.Copies = append(into.Processes, rank.Processes[0]), into.Copies && rank.Copies
}

package profile

import "github.com/pulsereport/pulsereport/model"

// StepStride is how many steps one value stands for, if the longest run is to have at most that many values.
func (r *Revision) StepStride(most int) int {
	return max(1, (r.longestRun()+most-1)/most)
}

func (r *Revision) longestRun() (steps int) {
	for _, run := range r.Runs {
		steps = max(steps, len(run.Steps))
	}
	return steps
}

// KernelTimeByStep follows each task, by its graph or family and its name, through the steps behind the run values.
// A value is the mean over the runs and over [Revision.StepStride] steps, and is missing where the task was never timed.
func (r *Revision) KernelTimeByStep(byFamily bool, most int) map[[2]string][]float64 {
	stride, familyOf := r.StepStride(most), r.FamilyOf()
	steps := make([]float64, (r.longestRun()+stride-1)/stride)
	sums := map[[2]string][]float64{}
	for _, run := range r.Runs {
		ofTask := make([][]float64, len(run.Data.Tasks))
		for i, task := range run.Data.Tasks {
			key := [2]string{run.Data.Graphs[task.Graph], task.Name}
			if byFamily {
				key[0] = familyOf[key[0]]
			}
			if sums[key] == nil {
				sums[key] = make([]float64, len(steps))
			}
			ofTask[i] = sums[key]
		}
		timed := func(step int32) bool {
			return step >= 0 && run.Steps[step].Used && model.Measured(run.Steps[step].Figures[Kernel])
		}
		for step := range run.Steps {
			if timed(int32(step)) {
				steps[step/stride]++
			}
		}
		for i, step := range run.StepOf {
			for _, v := range run.Data.Records[i].Values {
				if v.Metric == model.KernelTime && v.Task != model.WholeGraph && timed(step) {
					ofTask[v.Task][int(step)/stride] += v.Amount
				}
			}
		}
	}
	for _, values := range sums {
		for at := range values {
			// Zero steps give a missing value.
			values[at] /= steps[at]
		}
	}
	return sums
}

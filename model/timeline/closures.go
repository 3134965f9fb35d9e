package timeline

import (
	"strings"

	"github.com/pulsereport/pulsereport/model"
)

// These start the names that PyTorch gives.
const (
	// OptimizerStep is for the range around an optimizer's step. The optimizer's class follows.
	OptimizerStep = "Optimizer.step#"
	// BackwardOperator is for the operators that run the backward pass.
	BackwardOperator = "autograd::engine::"
)

// closuresOf finds the optimizer's ranges that hold a backward pass, and gives the time at which each one's last
// ends. Lightning and L-BFGS run the forward and the backward pass in there, as a closure. Only what follows it is
// the optimizer's own work.
func closuresOf(t *model.Trace) map[int32]int64 {
	isOptimizer, isBackward := make([]bool, len(t.Names)), make([]bool, len(t.Names))
	for i, name := range t.Names {
		isOptimizer[i] = strings.HasPrefix(name, OptimizerStep)
		isBackward[i] = strings.HasPrefix(name, BackwardOperator)
	}
	ends, open := map[int32]int64{}, make([][]int32, len(t.Processes))
	for i := range t.Events {
		e := &t.Events[i]
		if !isOptimizer[e.Name] && !isBackward[e.Name] || t.Lanes[e.Lane].Device != model.None {
			continue
		}
		process := t.Lanes[e.Lane].Process
		if open[process] = stillOpen(t, open[process], e.Start); isOptimizer[e.Name] {
			open[process] = enter(open[process], int32(i))
			continue
		}
		for _, step := range open[process] {
			ends[step] = max(ends[step], e.End())
		}
	}
	return ends
}

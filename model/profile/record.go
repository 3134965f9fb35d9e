package profile

import "github.com/pulsereport/pulsereport/model"

// readings holds a record's sum of each known metric.
type readings struct {
	amount [model.FirstExtraMetric]float64
	// present and rejected have a bit for each metric: it has a value; it has one that is missing.
	present, rejected uint32
}

func (r *readings) add(metric model.Metric, amount float64) {
	if model.Measured(amount) {
		r.amount[metric] += amount
		r.present |= 1 << metric
	} else {
		r.rejected |= 1 << metric
	}
}

func (r *readings) sum(metrics ...model.Metric) float64 {
	total := model.Missing()
	for _, metric := range metrics {
		if r.present&(1<<metric) != 0 {
			total = model.Add(total, r.amount[metric])
		}
	}
	return total
}

// fillFrom takes the tasks' sum of each metric that the graph has no value of.
func (r *readings) fillFrom(tasks *readings) {
	for metric := range r.amount {
		if bit := uint32(1) << metric; r.present&bit == 0 {
			r.amount[metric] = tasks.amount[metric]
			r.present |= tasks.present & bit
			r.rejected |= tasks.rejected & bit
		}
	}
}

func (r *readings) figures() Figures {
	f := unmeasured
	f[Total] = r.sum(model.TotalTime)
	f[Kernel] = r.sum(model.KernelTime)
	f[CopyIn] = r.sum(model.CopyInTime)
	f[CopyOut] = r.sum(model.CopyOutTime, model.SyncTime)
	f[OnDemand] = r.sum(model.SyncTime)
	f[Copy] = model.Add(f[CopyIn], f[CopyOut])
	f[Dispatch] = r.sum(model.KernelDispatchTime, model.TransferDispatchTime)
	f[TransferDispatch] = r.sum(model.TransferDispatchTime)
	f[Compile] = r.sum(model.BytecodeGenerationTime, model.GraalTime, model.DriverTime)
	f[CopyInBytes] = r.sum(model.CopyInBytes)
	f[CopyOutBytes] = r.sum(model.CopyOutBytes, model.SyncBytes)
	f[Allocated] = r.sum(model.AllocatedBytes)
	explained := model.Add(r.sum(model.KernelTime, model.CopyInTime, model.CopyOutTime), model.Add(f[Dispatch], f[Compile]))
	f[Host] = max(0, f[Total]-model.Add(explained, 0))
	f[Busy], f[Idle] = r.sum(model.BusyTime), r.sum(model.IdleTime)
	f[ExposedCommunication] = r.sum(model.ExposedCommunicationTime)
	// Work overlaps, so where a trace tells the idle time, summed lengths must not stand in for it.
	if model.Measured(f[Idle]) {
		f[Host] = f[Idle]
	}
	return f
}

// A quantitySet has a bit for each quantity.
type quantitySet uint32

func setOf(members ...Quantity) (set quantitySet) {
	for _, q := range members {
		set |= 1 << q
	}
	return set
}

func (s quantitySet) has(q Quantity) bool { return s&(1<<q) != 0 }

var (
	// spoiledBy lists what cannot be known of a step once the model's check rejected a value in it.
	spoiledBy = map[model.Metric]quantitySet{
		model.TotalTime:    setOf(Total, Host),
		model.KernelTime:   setOf(Kernel, Host),
		model.CopyInTime:   setOf(CopyIn, Copy, Host),
		model.CopyOutTime:  setOf(CopyOut, Copy, Host),
		model.CopyInBytes:  setOf(CopyInBytes),
		model.CopyOutBytes: setOf(CopyOutBytes),
		model.BusyTime:     setOf(Busy, Idle, ExposedCommunication),
	}
	// hiddenByReplay happens in a replay without being timed, so its absence is no zero.
	hiddenByReplay = setOf(Kernel, CopyIn, CopyOut, Copy, Dispatch, TransferDispatch, CopyInBytes, CopyOutBytes, Launches, Allocated, Energy)
)

const spoilers = 1<<model.TotalTime | 1<<model.KernelTime | 1<<model.CopyInTime | 1<<model.CopyOutTime |
	1<<model.CopyInBytes | 1<<model.CopyOutBytes | 1<<model.BusyTime

func (r *readings) spoiled() (set quantitySet) {
	if lost := r.rejected &^ r.present & spoilers; lost != 0 {
		for metric, spoiled := range spoiledBy {
			if lost&(1<<metric) != 0 {
				set |= spoiled
			}
		}
	}
	return set
}

// readRecord sums a record's values into those of its graph and of its tasks.
func readRecord(record *model.Record) (graph, tasks readings, launches float64) {
	for _, v := range record.Values {
		switch {
		case v.Metric >= model.FirstExtraMetric:
		case v.Task == model.WholeGraph:
			graph.add(v.Metric, v.Amount)
		default:
			tasks.add(v.Metric, v.Amount)
			launches += launchesOf(v)
		}
	}
	return graph, tasks, launches
}

func launchesOf(v model.Value) float64 {
	switch {
	case v.Metric == model.KernelTime:
		return 1
	case v.Metric == model.UntimedLaunches && model.Measured(v.Amount):
		return v.Amount
	}
	return 0
}

package diagnosis_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/diagnosis"
)

// faults say how a network's step is spoilt. Each is a kind of cause, with or without a word after it.
type faults []string

func (f faults) has(fault string) bool { return slices.Contains(f, fault) }

// step takes about 10 ms of kernels without faults.
func (f faults) step(m *machine) {
	m.function("train", func() {
		m.span("input", func() { f.input(m) })
		m.span("forward", func() {
			if f.has("launch-overhead") {
				m.module("Embedding_0", func() {
					for range 150 {
						m.kernel("add", 2)
					}
				})
			} else {
				m.kernel("add", 300)
			}
			for i := range 4 {
				m.module(fmt.Sprint("Layer_", i), func() { f.layer(m) })
			}
		})
		m.span("update", func() { f.update(m) })
		if !f.has("ahead") {
			m.synchronize()
		}
	})
}

func (f faults) input(m *machine) {
	const batch = 100e6
	if f.has("host-work") {
		m.function("decode", func() { m.now += 4000 })
	}
	if f.has("host-work long") {
		m.function("decode", func() { m.now += 14000 })
	}
	switch {
	case f.has("pageable-copy"):
		m.upload(batch, false)
	case f.has("resident"):
	case f.has("serial-copy"):
		m.upload(batch, true)
	default:
		m.on(13, func() { m.upload(batch, true) })
	}
}

func (f faults) layer(m *machine) {
	if f.has("allocation") {
		m.function("scratch", func() {
			m.operator("aten::empty", func() {
				m.call("cudaFree", m.free[7]+200, map[string]any{})
				m.call("cudaMalloc", m.now+400, map[string]any{})
			})
		})
	}
	m.kernel("mm", 2400)
	if f.has("synchronisation") {
		m.item()
	}
	if f.has("synchronisation") || f.has("small kernels") {
		for range 20 {
			m.kernel("mul", 2)
		}
	}
}

func (f faults) update(m *machine) {
	for range 60 {
		if m.kernel("norm", 3); f.has("synchronisation in a loop") {
			m.function("log_norm", m.item)
		}
	}
	if f.has("host-work late") {
		m.synchronize()
		m.function("save_metrics", func() { m.now += 2500 })
	}
}

func wantGain(t *testing.T, c model.Cause, truth float64) {
	t.Helper()
	if math.Abs(c.GainNS/truth-1) > 0.2 {
		t.Errorf("%s gains %.0f µs, but the step without it is %.0f µs shorter", c.Kind, c.GainNS/1e3, truth/1e3)
	}
}

func firstOf(t *testing.T, d *diagnosis.Diagnosis, kind, where string) model.Cause {
	t.Helper()
	if len(d.Causes) == 0 || d.Causes[0].Kind != kind || d.Causes[0].Where != where {
		t.Fatalf("want %s in %s first, got %+v", kind, where, d.Causes)
	}
	return d.Causes[0]
}

func TestAFaultComesFirstWithItsPlaceAndGain(t *testing.T) {
	for _, test := range []struct {
		with, without        faults
		where, bound, remedy string
	}{
		{faults{"host-work"}, nil, "input › decode", "host", "DataLoader"},
		{faults{"host-work late"}, nil, "update › save_metrics", "kernels", "shorter"},
		{faults{"host-work long", "ahead"}, faults{"ahead"}, "input › decode", "host", "ahead"},
		{faults{"serial-copy"}, nil, "input", "kernels", "torch.cuda.Stream"},
		{faults{"serial-copy", "ahead"}, faults{"ahead"}, "input", "kernels", "torch.cuda.Stream"},
		{faults{"pageable-copy"}, faults{"serial-copy"}, "input", "copies", "pin_memory"},
		{faults{"allocation", "resident"}, faults{"resident"}, "forward › Layer_0 … Layer_3 › scratch", "kernels",
			"empty_cache"},
		{faults{"synchronisation"}, faults{"small kernels"}, "forward › Layer_0 … Layer_3", "kernels", ".item()"},
		{faults{"synchronisation in a loop"}, nil, "update › log_norm", "kernels", ".item()"},
	} {
		t.Run(strings.Join(test.with, ", "), func(t *testing.T) {
			d := alone(t, test.with.step)
			kind, _, _ := strings.Cut(test.with[0], " ")
			c := firstOf(t, d, kind, test.where)
			wantGain(t, c, stepOf(d)-stepOf(alone(t, test.without.step)))
			if d.Bound != test.bound || !strings.Contains(c.Advice, test.remedy) {
				t.Errorf("bound by %s, with the advice %q", d.Bound, c.Advice)
			}
		})
	}
}

func TestTinyLaunchesAfterAStepsWaitAreNotThatWaitsFault(t *testing.T) {
	step := func(launches int) func(*machine) {
		return func(m *machine) {
			m.module("Embedding_0", func() {
				for range launches {
					m.kernel("add", 300/float64(launches))
				}
			})
			m.kernel("mm", 8000)
			m.synchronize()
		}
	}
	d := alone(t, step(150))
	wantGain(t, firstOf(t, d, causes.LaunchOverhead, "Embedding_0"), stepOf(d)-stepOf(alone(t, step(1))))
}

func TestAFrameworksPauseIsTheFaultOfTheWaitThatExposesIt(t *testing.T) {
	step := func(waits bool) func(*machine) {
		return func(m *machine) {
			m.module("Loss_0", func() {
				if m.kernel("mm", 3000); waits {
					m.item()
				}
			})
			m.span("backward", func() {
				m.now += 600
				m.kernel("mm", 3000)
			})
			m.synchronize()
		}
	}
	d := alone(t, step(true))
	wantGain(t, firstOf(t, d, causes.Synchronisation, "Loss_0"), stepOf(d)-stepOf(alone(t, step(false))))
}

func TestSeveralCausesAtOnce(t *testing.T) {
	all := faults{"pageable-copy", "host-work", "allocation", "host-work late"}
	d := alone(t, all.step)
	for i, where := range []string{"input", "input › decode", "forward › Layer_0 … Layer_3 › scratch",
		"update › save_metrics"} {
		kind, _, _ := strings.Cut(all[i], " ")
		at := slices.IndexFunc(d.Causes, func(c model.Cause) bool { return c.Kind == kind && c.Where == where })
		if at < 0 {
			t.Fatalf("no %s in %s: %+v", kind, where, d.Causes)
		}
		wantGain(t, d.Causes[at], stepOf(d)-stepOf(alone(t,
			append(slices.Delete(slices.Clone(all), i, i+1), "serial-copy").step)))
	}
}

func TestHiddenWorkGainsNothing(t *testing.T) {
	for name, step := range map[string]func(*machine){
		"host work and launches behind kernels": faults{"ahead", "host-work", "launch-overhead"}.step,
		"a copy on a stream of its own":         faults{}.step,
		"communication beside kernels": func(m *machine) {
			m.kernel("mm", 5000)
			m.on(20, func() { allReduce([]*machine{m}, 3000) })
			m.synchronize()
		},
	} {
		d := alone(t, step)
		if d.Bound != "kernels" || len(d.Causes) > 0 && d.Causes[0].GainNS > 0.03*stepOf(d) {
			t.Errorf("%s: bound by %s, with %+v", name, d.Bound, d.Causes)
		}
	}
}

func TestACopyGainsNothingWhereTheHostIsLateAnyway(t *testing.T) {
	d := alone(t, func(m *machine) {
		m.upload(50e6, true)
		for range 300 {
			m.kernel("add", 2)
		}
		m.synchronize()
	})
	if slices.ContainsFunc(d.Causes, func(c model.Cause) bool { return c.Kind == causes.SerialCopy }) ||
		d.Bound != "launches" || d.Caveat == "" {
		t.Errorf("bound by %s, with %+v and the caveat %q", d.Bound, d.Causes, d.Caveat)
	}
}

func TestRanks(t *testing.T) {
	job := func(exchange, late, slow float64) *diagnosis.Diagnosis {
		return simulate(t, 4, func(ranks []*machine) {
			ranks[2].span("input", func() { ranks[2].function("decode", func() { ranks[2].now += late }) })
			for rank, m := range ranks {
				m.module("Layer_0", func() { m.kernel("mm", 6000+slow*float64(rank%2*rank/3)) })
			}
			allReduce(ranks, exchange)
			for _, m := range ranks {
				m.synchronize()
			}
		})
	}
	even := job(2000, 0, 0)
	wantGain(t, firstOf(t, even, causes.ExposedCommunication, "reduce"), stepOf(even)-stepOf(job(1, 0, 0)))
	for where, d := range map[string]*diagnosis.Diagnosis{
		"rank 2 › input › decode": job(2000, 3000, 0), "rank 3 › Layer_0": job(2000, 0, 3000),
	} {
		wantGain(t, firstOf(t, d, causes.Straggler, where), stepOf(d)-stepOf(even))
		if wantGain(t, d.Causes[1], even.Causes[0].GainNS); d.Bound != "communication" || len(d.Causes) != 2 {
			t.Errorf("bound by %s, with %+v", d.Bound, d.Causes)
		}
	}
}

func TestWithoutTheHostAGapIsToldByTheWorkAroundIt(t *testing.T) {
	d := alone(t, func(m *machine) {
		m.noHost = true
		for range 40 {
			m.kernel("mm", 30)
		}
		m.kernel("sample", 30)
		m.synchronize()
		m.now += 900
		m.kernel("embed", 30)
		m.synchronize()
	})
	wantGain(t, firstOf(t, d, causes.HostWork, "after sample_kernel, before embed_kernel"), 900e3)
}

func TestPlacesDropDecoratorsAndRepeats(t *testing.T) {
	d := alone(t, func(m *machine) {
		m.kernel("mm", 1000)
		m.synchronize()
		body := func() { m.now += 3000 }
		for _, frame := range []string{
			"transformers/a.py(9): score", "transformers/a.py(5): score", "transformers/b.py(1): wrapper", "net.py(3): rank",
		} {
			inner := body
			body = func() { m.inside("python_function", frame, inner) }
		}
		body()
	})
	if c := firstOf(t, d, causes.HostWork, "rank › score"); c.Source != "transformers/a.py:5, called from net.py:3" ||
		strings.Contains(c.Advice, "DataLoader") {
		t.Errorf("got %+v", c)
	}
}

func TestAClosureDoesNotCountUnderItsOptimizer(t *testing.T) {
	const optimizer = "Optimizer.step#AdamW.step"
	for _, stacks := range []bool{false, true} {
		d := alone(t, func(m *machine) {
			closureAndUpdate := func() {
				m.span("forward", func() { m.now += 5000; m.kernel("mm", 1000) })
				m.operator("autograd::engine::evaluate_function: MmBackward0", func() { m.kernel("mm", 1000) })
				m.synchronize()
				m.operator("aten::_foreach_add_", func() { m.now += 3000; m.kernel("add", 100) })
			}
			m.span(optimizer, func() {
				if stacks {
					m.inside("python_function", "torch/optim/adam.py(1): step", closureAndUpdate)
				} else {
					closureAndUpdate()
				}
			})
			m.synchronize()
		})
		if c := firstOf(t, d, causes.HostWork, "forward"); c.Where != "forward" || strings.Contains(c.Advice, "fused") {
			t.Errorf("stacks %v: the forward pass gives %+v", stacks, c)
		}
		if !slices.ContainsFunc(d.Causes, func(c model.Cause) bool { return c.Where == optimizer && c.GainNS > 2.5e6 }) {
			t.Errorf("stacks %v: the update is not among %+v", stacks, d.Causes)
		}
	}
}

func TestEagerLaunchesBesideAGraphAreNotCalledReplayed(t *testing.T) {
	d := alone(t, func(m *machine) {
		m.span("sample", func() {
			for range 200 {
				m.kernel("add", 2)
			}
		})
		for range 400 {
			m.queue("kernel", "node", "cudaGraphLaunch", 10, 0, false)
		}
		m.synchronize()
	})
	if c := firstOf(t, d, causes.LaunchOverhead, "sample"); strings.Contains(c.Advice, "already") {
		t.Errorf("the advice is %q", c.Advice)
	}
}

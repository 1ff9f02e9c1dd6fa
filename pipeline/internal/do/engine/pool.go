package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/machine"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
)

// A demand is what a job holds while it runs.
type demand struct {
	cpus, gpus int
	memory     uint64
	places     int // in an executor's queue
}

// A pool is the machine's free resources.
type pool struct {
	total demand
	// freed wakes the scheduler.
	freed chan struct{}

	mu     sync.Mutex
	cpus   int
	memory uint64 // in use
	gpus   []string
	places int // in use
	// wanted is set while a job waits for a core, so that no kind takes an idle one.
	wanted bool
	// given is closed, and replaced, whenever something is given back.
	given chan struct{}
}

// newPool takes the size of the executor's queue, if it has one. This machine's cores then serve only to restore outputs.
func newPool(cpus, places int) *pool {
	if places > 0 {
		cpus = runtime.GOMAXPROCS(0)
	}
	gpus := visibleGPUs()
	return &pool{
		total: demand{cpus: cpus, gpus: len(gpus), places: places}, cpus: cpus, gpus: gpus, freed: make(chan struct{}, 1),
		given: make(chan struct{}),
	}
}

// devFolder is a variable for tests.
var devFolder = "/dev"

func visibleGPUs() (gpus []string) {
	if listed, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set {
		return slices.DeleteFunc(strings.Fields(strings.ReplaceAll(listed, ",", " ")), func(id string) bool { return id == "-1" })
	}
	devices, _ := filepath.Glob(devFolder + "/nvidia[0-9]*") // fails only for a bad pattern
	if len(devices) == 0 {
		devices, _ = filepath.Glob(devFolder + "/dxg") // WSL has this one device, however many GPUs are behind it
	}
	for i := range devices {
		gpus = append(gpus, strconv.Itoa(i))
	}
	return gpus
}

// fit cuts a request for cores or memory down to the machine, so that a pipeline
// written for a cluster still runs, one such job at a time.
func (p *pool) fit(asked graph.Resources) (demand, error) {
	if p.total.places > 0 {
		return demand{places: 1}, nil // the rest is for the executor to find
	}
	d := demand{cpus: min(asked.CPUs, p.total.cpus), gpus: asked.GPUs}
	if asked.Memory > 0 {
		d.memory = min(asked.Memory, machine.Memory())
	}
	if d.gpus > p.total.gpus {
		return d, fmt.Errorf("it asks for %d GPU(s), and this machine has %d; if there are more, list them in CUDA_VISIBLE_DEVICES",
			d.gpus, p.total.gpus)
	}
	return d, nil
}

// An allocation is what a job has been given. release may be called twice.
type allocation struct {
	cpus    int
	gpus    []string
	release func()
}

// take returns nil if the demand cannot be met now.
func (p *pool) take(d demand) (_ *allocation, lacksCPUs bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if d.gpus > len(p.gpus) || p.places+d.places > p.total.places || d.memory > 0 && p.memory+d.memory > machine.Memory() {
		return nil, false
	}
	p.wanted = d.cpus > p.cpus
	if p.wanted {
		return nil, true
	}
	gpus := slices.Clone(p.gpus[:d.gpus])
	p.cpus, p.memory, p.gpus = p.cpus-d.cpus, p.memory+d.memory, p.gpus[d.gpus:]
	p.places += d.places
	return &allocation{d.cpus, gpus, sync.OnceFunc(func() { p.give(d, gpus) })}, false
}

// await takes a demand for a batch, which has no place in the scheduler's queues.
func (p *pool) await(ctx context.Context, d demand) (*allocation, error) {
	for ctx.Err() == nil {
		p.mu.Lock()
		given := p.given
		p.mu.Unlock()
		if held, _ := p.take(d); held != nil {
			return held, nil
		}
		select {
		case <-given:
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

func (p *pool) give(d demand, gpus []string) {
	p.mu.Lock()
	p.cpus, p.memory, p.gpus = p.cpus+d.cpus, p.memory-d.memory, append(p.gpus, gpus...)
	p.places -= d.places
	close(p.given)
	p.given = make(chan struct{})
	p.mu.Unlock()
	select {
	case p.freed <- struct{}{}:
	default:
	}
}

func (p *pool) takeIdleCore() (release func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wanted || p.cpus == 0 {
		return nil, false
	}
	p.cpus--
	return func() { p.give(demand{cpus: 1}, nil) }, true
}

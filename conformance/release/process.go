package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// A process is a running program and its log.
type process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

func startProcess(path string, args []string, dir, logPath string) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close() //nolint:errcheck // only the child writes to it
	p := &process{exec.Command(path, args...), logPath, make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.Dir = log, log, dir
	p.cmd.Env = []string{"HOME=" + dir, "GOGC=400", "GOMAXPROCS=1"} // the last two save CPU time
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// stop ends the process. A nil one has ended.
func (p *process) stop() {
	if p != nil {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

func (p *process) log() []byte {
	text, _ := os.ReadFile(p.logPath) // startProcess made it
	return text
}

// delay returns how long the threads of the process have waited for a CPU.
func (p *process) delay() (total time.Duration) {
	if p == nil {
		return 0
	}
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread) // a thread may end at any time
		if fields := bytes.Fields(text); len(fields) > 1 {
			nanoseconds, _ := strconv.Atoi(string(fields[1]))
			total += time.Duration(nanoseconds)
		}
	}
	return total
}

// A clock leaves out the time in which any of its processes waits for a CPU, so
// that a loaded machine cannot make a program seem to hang.
type clock struct {
	processes []*process
	elapsed   time.Duration
	lastWall  time.Time
	lastDelay time.Duration
}

func (c *clock) now() time.Duration {
	wall, delay := time.Now(), time.Duration(0)
	for _, p := range c.processes {
		delay += p.delay()
	}
	if !c.lastWall.IsZero() {
		// Threads that wait at once count twice, which could stop the clock for good.
		step := wall.Sub(c.lastWall)
		c.elapsed += min(step, max(step/20, step-(delay-c.lastDelay)))
	}
	c.lastWall, c.lastDelay = wall, delay
	return c.elapsed
}

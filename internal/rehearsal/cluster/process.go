package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
	pollInterval = 25 * time.Millisecond
	tailLines    = 20
)

// process is a server that can be started again after it has ended.
type process struct {
	name    string
	path    string
	args    []string
	logFile string
	// ready returns nil once the server answers.
	ready func(context.Context) error

	mu      sync.Mutex
	current *incarnation
}

// incarnation is one run of a process.
type incarnation struct {
	process *os.Process
	done    chan struct{}
	err     error // Set before done is closed.
}

func (i *incarnation) ended() bool {
	select {
	case <-i.done:
		return true
	default:
		return false
	}
}

// Start starts a stopped server on its old port and waits until it is ready.
func (p *process) Start(ctx context.Context) error {
	run, err := p.launch()
	if err != nil {
		return fmt.Errorf("starting %s: %w", p.name, err)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = poll(ctx, func(ctx context.Context) error {
		if run.ended() {
			cancel()
		}
		return p.ready(ctx)
	})
	if err == nil {
		return nil
	}
	if run.ended() {
		err = errors.Join(errors.New("it exited"), run.err)
	}
	p.Kill()
	return fmt.Errorf("starting %s: %w\nits log ends:\n%s", p.name, err, p.LogTail())
}

func (p *process) launch() (*incarnation, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !p.current.ended() {
		return nil, errors.New("it is already running")
	}
	log, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(p.path, p.args...) //nolint:noctx // The server outlives the context of its start.
	cmd.Env, cmd.Stdout, cmd.Stderr = serverEnvironment(), log, log
	exited, err := StartChild(cmd)
	if err != nil {
		return nil, err
	}
	run := &incarnation{process: cmd.Process, done: make(chan struct{})}
	go func() {
		run.err = <-exited
		close(run.done)
	}()
	p.current = run
	return run, nil
}

// serverEnvironment leaves out what would configure a server beyond its flags. etcd takes
// any flag from a variable, further listeners too, and the others find a cluster by theirs.
func serverEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "ETCD_") || strings.HasPrefix(entry, "KUBE")
	})
}

// signal returns a channel that is closed when the signalled run has ended.
func (p *process) signal(sig syscall.Signal) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		never := make(chan struct{})
		close(never)
		return never
	}
	_ = p.current.process.Signal(sig) // It fails only if the server has ended.
	return p.current.done
}

// Stop shuts the server down in good order, as an upgrade does, and waits for it.
func (p *process) Stop() {
	p.Thaw()
	select {
	case <-p.signal(syscall.SIGTERM):
	case <-time.After(stopTimeout):
		p.Kill()
	}
}

// Kill ends the server without warning and waits for it.
func (p *process) Kill() { <-p.signal(syscall.SIGKILL) }

// Freeze suspends the server. Its connections stay open and silent.
func (p *process) Freeze() { p.signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (p *process) Thaw() { p.signal(syscall.SIGCONT) }

// watch calls fail if the running server ends before the context does.
func (p *process) watch(ctx context.Context, fail func(error)) {
	p.mu.Lock()
	run := p.current
	p.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-run.done:
		fail(fmt.Errorf("%s exited; its log ends:\n%s", p.name, p.LogTail()))
	}
}

// LogTail returns the end of the server's log.
func (p *process) LogTail() string {
	log, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return tail(string(log))
}

func tail(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return "    " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n    ")
}

// poll calls try until it succeeds. If the context ends first, the error also
// holds the last failure.
func poll(ctx context.Context, try func(context.Context) error) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, 10*time.Second)
		err := try(attempt)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}

// FreeAddress returns a loopback host:port on which nothing listens. The port is
// below the ephemeral range, so that no outgoing connection takes it while its
// server is down.
func FreeAddress(ctx context.Context) (address string, err error) {
	for range 100 {
		address = net.JoinHostPort("127.0.0.1", strconv.Itoa(10000+rand.IntN(22000)))
		var listener net.Listener
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err == nil {
			return address, listener.Close()
		}
	}
	return "", fmt.Errorf("finding a free port: %w", err)
}

// Package fakeproxmox imitates one Proxmox VE node, for tests. It follows the
// behaviour of qemu-server 9.2 on cgroup v2, read from its source: pending
// changes, hotplug, allocation, unused disks and digests. It shares no code with
// the library, and has no permissions, snapshots or containers. It refuses a
// parameter that it does not imitate, so that no test passes by sending one.
package fakeproxmox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// Node is where guests are made.
const Node = "pve"

// Server is the API. Its storages are local, which holds files, and local-lvm
// and ceph, which hold raw volumes.
type Server struct {
	// CaseSensitiveTags is the datacenter's option. Set it before the first call.
	CaseSensitiveTags bool

	mu      sync.Mutex
	guests  map[string]*guest
	volumes map[string]*Volume
	tasks   map[string]string // Each has its exit status.
	serial  int               // makes addresses, UUIDs and task ids unique
	calls   []Call
	// failingCall counts from 1 in calls. If it failsLate, it is carried out first.
	failingCall int
	failsLate   bool
}

// Call is a request that the server received.
type Call struct {
	Method, Path string
	Form         url.Values
}

// New returns a node with no guests, and the volumes [ISO], [OtherISO], [Image], [Appliance] and [Spare].
func New() *Server {
	s := &Server{guests: map[string]*guest{}, volumes: map[string]*Volume{}, tasks: props{}}
	for name, mib := range map[string]int64{ISO: 600, OtherISO: 700, Image: 2048, Appliance: 2048, Spare: 4096} {
		s.volumes[name] = &Volume{Name: name, Bytes: mib << 20}
	}
	return s
}

func (s *Server) route(r *http.Request) (any, error) {
	path := strings.TrimPrefix(r.URL.Path, "/api2/json/")
	if path == "cluster/resources" {
		return s.resources(), nil
	}
	names := append(strings.SplitN(path, "/", 5), "", "", "", "")
	node, kind, id, call := names[1], names[2], names[3], r.Method+" "+names[4]
	switch g := s.guests[id]; {
	case kind == "tasks" && call == "GET status":
		return props{"status": "stopped", "exitstatus": cmp.Or(s.tasks[id], "no such task")}, nil
	case names[0] != "nodes" || kind != "qemu":
		return nil, errNoSuchCall
	case id == "" && call == "POST ":
		return s.task(s.create(r.Form))
	case g != nil && g.node == node:
		return g.answer(call, r.Form)
	}
	return nil, fmt.Errorf("configuration file 'nodes/%s/qemu-server/%s.conf' does not exist", node, id)
}

var errNoSuchCall = errors.New("no such call")

func (g *guest) answer(call string, form url.Values) (any, error) {
	switch call {
	case "GET config":
		return g.config(form), nil
	case "GET pending":
		return g.pendingList(), nil
	case "GET status/current":
		if g.running {
			return props{"status": "running"}, nil
		}
		return props{"status": "stopped"}, nil
	case "PUT config":
		return nil, g.update(form)
	case "POST config":
		return g.task(g.update(form))
	case "POST move_disk":
		return g.task(g.move(form))
	case "PUT resize":
		return g.task(g.resize(form))
	case "POST status/start":
		return g.task(g.start())
	case "POST status/stop":
		g.stop()
		return g.task(nil)
	case "POST status/reboot":
		g.stop()
		return g.task(g.start())
	case "DELETE ":
		return g.task(g.destroy(form))
	}
	return nil, errNoSuchCall
}

// ServeHTTP answers beneath /api2/json.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, err := s.serve(r)
	body := map[string]any{"data": data}
	if bad, ok := errors.AsType[parameterError](err); ok {
		w.WriteHeader(http.StatusBadRequest)
		body["message"], body["errors"] = "Parameter verification failed.\n", props{bad.key: bad.reason}
	} else if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
		body["message"] = err.Error() + "\n"
	}
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func (s *Server) serve(r *http.Request) (any, error) {
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	s.calls = append(s.calls, Call{r.Method, r.URL.Path, r.Form})
	if len(s.calls) != s.failingCall {
		return s.route(r)
	}
	if s.failsLate {
		_, _ = s.route(r) // The answer is lost.
	}
	return nil, errors.New("injected failure")
}

// task answers for a call that runs as a worker: with its id, whether it has failed or not.
// Only a bad parameter fails the call itself.
func (s *Server) task(failure error) (any, error) {
	if errors.As(failure, new(parameterError)) {
		return nil, failure
	}
	id := fmt.Sprintf("UPID:%s:%08X:", Node, s.next())
	if s.tasks[id] = "OK"; failure != nil {
		s.tasks[id] = failure.Error()
	}
	return id, nil
}

func (s *Server) resources() any {
	resources := []map[string]any{}
	for _, id := range sorted(s.guests) {
		resources = append(resources, map[string]any{"vmid": number(id), "node": s.guests[id].node, "type": "qemu"})
	}
	return resources
}

func (s *Server) next() int {
	s.serial++
	return s.serial
}

// Guest is a copy of what the node knows of a guest.
type Guest struct {
	Running bool
	// Config is what the guest runs with, and Next what it gets at its next start.
	Config, Next map[string]string
	// Disks holds the volume of each key of Next, the unused ones too.
	Disks map[string]Volume
}

// Guest returns a guest, or false if there is none.
func (s *Server) Guest(vmid string) (Guest, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g, found := s.guests[vmid]
	if !found {
		return Guest{}, false
	}
	seen := Guest{Running: g.running, Config: maps.Clone(g.conf), Next: g.view(), Disks: map[string]Volume{}}
	for key, text := range seen.Next {
		if volume := s.volumes[fileOf(key, text)]; volume != nil && volume.Data != 0 {
			seen.Disks[key] = *volume
		}
	}
	return seen, true
}

// Migrate moves a guest to another node.
func (s *Server) Migrate(vmid string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g, found := s.guests[vmid]; found {
		g.node = "pve2"
	}
}

// Holds reports whether some volume has the newest form of the data.
func (s *Server) Holds(data int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, volume := range s.volumes {
		if volume.Data == data && !volume.Stale {
			return true
		}
	}
	return false
}

// Work lets each running guest write to its disks, which makes their other copies stale.
func (s *Server) Work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.guests {
		for key, text := range g.conf {
			written := s.volumes[fileOf(key, text)]
			if !g.running || !isDrive(key) || written == nil || written.Stale {
				continue
			}
			for _, other := range s.volumes {
				other.Stale = other.Stale || other != written && other.Data == written.Data
			}
		}
	}
}

// Fail makes one call fail, after skip others. With tookEffect it is carried out,
// and only its answer is lost.
func (s *Server) Fail(skip int, tookEffect bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failingCall, s.failsLate = len(s.calls)+skip+1, tookEffect
}

// TakeCalls returns the calls since it was last used, and calls off a [Server.Fail]
// that is still waiting.
func (s *Server) TakeCalls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls, s.failingCall = nil, 0
	return calls
}

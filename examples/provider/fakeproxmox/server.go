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
	"net/http/httptest"
	"net/url"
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
	routes  *http.ServeMux
	guests  map[string]*guest
	volumes map[string]*Volume
	tasks   map[string]string // Each has its exit status.
	serial  int               // makes addresses, UUIDs and task ids unique
	calls   []Call
	fault   *fault
}

// Call is a request that the server received.
type Call struct {
	Method, Path string
	Form         url.Values
}

type fault struct {
	skip       int
	tookEffect bool
}

// New returns a node with no guests, and the volumes [ISO], [OtherISO], [Image], [Appliance] and [Spare].
func New() *Server {
	s := &Server{routes: http.NewServeMux(), guests: map[string]*guest{}, volumes: map[string]*Volume{}, tasks: props{}}
	for name, mib := range map[string]int64{ISO: 600, OtherISO: 700, Image: 2048, Appliance: 2048, Spare: 4096} {
		s.volumes[name] = &Volume{Name: name, Bytes: mib << 20}
	}

	const node = "/api2/json/nodes/{node}"
	s.routes.HandleFunc("GET /api2/json/cluster/resources", answer(s.resources))
	s.routes.HandleFunc("GET "+node+"/tasks/{id}/status", answer(s.taskStatus))
	s.routes.HandleFunc("POST "+node+"/qemu", answer(func(r *http.Request) (any, error) { return s.task(s.create(r.Form)) }))
	s.routes.HandleFunc(node+"/qemu/{vmid}", answer(s.onGuest))
	s.routes.HandleFunc(node+"/qemu/{vmid}/{call...}", answer(s.onGuest))
	return s
}

func (s *Server) onGuest(r *http.Request) (any, error) {
	node, vmid := r.PathValue("node"), r.PathValue("vmid")
	g, found := s.guests[vmid]
	if !found || g.node != node {
		return nil, fmt.Errorf("configuration file 'nodes/%s/qemu-server/%s.conf' does not exist", node, vmid)
	}
	switch r.Method + " " + r.PathValue("call") {
	case "GET config":
		return g.config(r.Form), nil
	case "GET pending":
		return g.pendingList(), nil
	case "GET status/current":
		if g.running {
			return props{"status": "running"}, nil
		}
		return props{"status": "stopped"}, nil
	case "PUT config":
		return nil, g.update(r.Form)
	case "POST config":
		return s.task(g.update(r.Form))
	case "POST move_disk":
		return s.task(g.move(r.Form))
	case "PUT resize":
		return s.task(g.resize(r.Form))
	case "POST status/start":
		return s.task(g.start())
	case "POST status/stop":
		g.stop()
		return s.task(nil)
	case "POST status/reboot":
		g.stop()
		return s.task(g.start())
	case "DELETE ":
		return s.task(g.destroy(r.Form))
	}
	return nil, errors.New("no such call")
}

// ServeHTTP answers beneath /api2/json.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.calls = append(s.calls, Call{r.Method, r.URL.Path, r.Form})
	if f := s.fault; f != nil {
		if f.skip--; f.skip < 0 {
			if s.fault = nil; f.tookEffect {
				s.routes.ServeHTTP(httptest.NewRecorder(), r)
			}
			answer(func(*http.Request) (any, error) { return nil, errors.New("injected failure") })(w, r)
			return
		}
	}
	s.routes.ServeHTTP(w, r)
}

func answer(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := handle(r)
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

func (s *Server) taskStatus(r *http.Request) (any, error) {
	return props{"status": "stopped", "exitstatus": cmp.Or(s.tasks[r.PathValue("id")], "no such task")}, nil
}

func (s *Server) resources(*http.Request) (any, error) {
	resources := []map[string]any{}
	for _, id := range sorted(s.guests) {
		resources = append(resources, map[string]any{"vmid": number(id), "node": s.guests[id].node, "type": "qemu"})
	}
	return resources, nil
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
	s.fault = &fault{skip, tookEffect}
}

// TakeCalls returns the calls since it was last used, and calls off a [Server.Fail]
// that is still waiting.
func (s *Server) TakeCalls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls, s.fault = nil, nil
	return calls
}

// Package fakeproxmox imitates one Proxmox VE node, for tests. It follows the
// behaviour of qemu-server 9.2 on cgroup v2, read from its source: pending
// changes, hotplug, allocation, unused disks and digests. It shares no code with
// the library, and has no permissions, snapshots or containers.
package fakeproxmox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
)

// Guests are made on Node, and reach OtherNode only by [Server.Migrate].
const (
	Node      = "pve"
	OtherNode = "pve2"
)

// Server is the API. Its storages are local, which holds files, and local-lvm
// and ceph, which hold raw volumes.
type Server struct {
	// CaseSensitiveTags is the datacenter's option. Set it before the first call.
	CaseSensitiveTags bool

	mu      sync.Mutex
	routes  *http.ServeMux
	guests  map[string]*guest
	volumes map[string]*Volume
	newest  map[int]int // by Volume.Data: how many writes it has had
	tasks   map[string]error
	serial  int // makes addresses, UUIDs and task ids unique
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

type handler func(g *guest, form url.Values) (any, error)

// New returns a node with no guests, and the volumes [ISO], [OtherISO], [Image], [Appliance] and [Spare].
func New() *Server {
	s := &Server{routes: http.NewServeMux(), guests: map[string]*guest{}, newest: map[int]int{}, tasks: map[string]error{}}
	s.volumes = map[string]*Volume{}
	for name, mib := range map[string]int64{ISO: 600, OtherISO: 700, Image: 2048, Appliance: 2048, Spare: 4096} {
		s.volumes[name] = &Volume{Name: name, Bytes: mib << 20}
	}

	const node = "/api2/json/nodes/{node}"
	s.routes.HandleFunc("GET /api2/json/cluster/resources", answer(s.resources))
	s.routes.HandleFunc("POST "+node+"/qemu", answer(func(r *http.Request) (any, error) { return s.task(s.create)(nil, r.Form) }))
	s.routes.HandleFunc("GET "+node+"/tasks/{id}/status", answer(s.taskStatus))
	for route, handle := range map[[2]string]handler{
		{"GET", "/config"}:         (*guest).config,
		{"GET", "/pending"}:        (*guest).pendingList,
		{"GET", "/status/current"}: (*guest).status,
		{"PUT", "/config"}:         func(g *guest, form url.Values) (any, error) { return nil, g.update(form) },
		{"POST", "/config"}:        s.task((*guest).update),
		{"POST", "/move_disk"}:     s.task((*guest).move),
		{"PUT", "/resize"}:         s.task((*guest).resize),
		{"POST", "/status/start"}:  s.task(func(g *guest, _ url.Values) error { return g.start() }),
		{"POST", "/status/stop"}:   s.task(func(g *guest, _ url.Values) error { g.stop(); return nil }),
		{"POST", "/status/reboot"}: s.task(func(g *guest, _ url.Values) error { g.stop(); return g.start() }),
		{"DELETE", ""}:             s.task((*guest).destroy),
	} {
		s.routes.HandleFunc(route[0]+" "+node+"/qemu/{vmid}"+route[1], answer(func(r *http.Request) (any, error) {
			g, found := s.guests[r.PathValue("vmid")]
			if !found || g.node != r.PathValue("node") {
				return nil, fmt.Errorf("configuration file 'nodes/%s/qemu-server/%s.conf' does not exist", r.PathValue("node"), r.PathValue("vmid"))
			}
			return handle(g, r.Form)
		}))
	}
	return s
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
			body = map[string]any{"data": nil, "message": "Parameter verification failed.\n", "errors": map[string]string{bad.key: bad.reason}}
		} else if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
			body = map[string]any{"data": nil, "message": err.Error() + "\n"}
		}
		_ = json.NewEncoder(w).Encode(body) // the client has gone
	}
}

// task runs a call as a worker: the answer is its id, whether it fails or not.
// Only a bad parameter fails the call itself.
func (s *Server) task(work func(*guest, url.Values) error) handler {
	return func(g *guest, form url.Values) (any, error) {
		id := fmt.Sprintf("UPID:%s:%08X:", Node, s.next())
		s.tasks[id] = work(g, form)
		if bad, ok := errors.AsType[parameterError](s.tasks[id]); ok {
			return nil, bad
		}
		return id, nil
	}
}

func (s *Server) taskStatus(r *http.Request) (any, error) {
	switch err, found := s.tasks[r.PathValue("id")]; {
	case !found:
		return nil, errors.New("no such task")
	case err != nil:
		return map[string]string{"status": "stopped", "exitstatus": err.Error()}, nil //nolint:nilerr // It is the task that failed.
	}
	return map[string]string{"status": "stopped", "exitstatus": "OK"}, nil
}

func (s *Server) resources(*http.Request) (any, error) {
	type resource struct {
		VMID int    `json:"vmid"`
		Node string `json:"node"`
		Type string `json:"type"`
	}
	resources := []resource{}
	for _, id := range sorted(s.guests) {
		resources = append(resources, resource{number(id), s.guests[id].node, "qemu"})
	}
	return resources, nil
}

func (s *Server) next() int {
	s.serial++
	return s.serial
}

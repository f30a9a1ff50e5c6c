// Package fakeproxmox imitates one Proxmox VE node, for tests. It follows the
// behaviour of qemu-server 9.2 on cgroup v2, read from its source: pending
// changes, hotplug, allocation, unused disks and digests. It shares no code with
// the library, and has no permissions, locks, snapshots or containers.
package fakeproxmox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
)

// Node is the name of the only node.
const Node = "pve"

// Server is the API. Its storages are local, which holds files, and local-lvm
// and ceph, which hold raw volumes.
type Server struct {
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

// New returns a node with no guests, and the files [ISO], [OtherISO] and [Image].
func New() *Server {
	s := &Server{routes: http.NewServeMux(), guests: map[string]*guest{}, newest: map[int]int{}, tasks: map[string]error{}}
	s.volumes = map[string]*Volume{ISO: {Name: ISO, Bytes: 600 << 20}, OtherISO: {Name: OtherISO, Bytes: 700 << 20}, Image: {Name: Image, Bytes: 2 << 30}}

	const node = "/api2/json/nodes/" + Node
	s.routes.HandleFunc("POST "+node+"/qemu", answer(func(r *http.Request) (any, error) { return s.task(s.create)(nil, r.Form) }))
	s.routes.HandleFunc("GET "+node+"/tasks/{id}/status", answer(s.taskStatus))
	for route, handle := range map[[2]string]handler{
		{"GET", "/config"}:         (*guest).config,
		{"GET", "/pending"}:        (*guest).pendingList,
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
			if !found {
				return nil, fmt.Errorf("configuration file 'nodes/%s/qemu-server/%s.conf' does not exist", Node, r.PathValue("vmid"))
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
				s.routes.ServeHTTP(lost{}, r)
			}
			answer(func(*http.Request) (any, error) { return nil, errors.New("injected failure") })(w, r)
			return
		}
	}
	s.routes.ServeHTTP(w, r)
}

// lost takes an answer that never arrives.
type lost struct{}

func (lost) Header() http.Header         { return http.Header{} }
func (lost) Write(p []byte) (int, error) { return len(p), nil }
func (lost) WriteHeader(int)             {}

func answer(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := handle(r)
		body := map[string]any{"data": data}
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
			body = map[string]any{"data": nil, "message": err.Error() + "\n"}
		}
		_ = json.NewEncoder(w).Encode(body) // the client has gone
	}
}

// task runs a call as a worker: the answer is its id, whether it fails or not.
func (s *Server) task(work func(*guest, url.Values) error) handler {
	return func(g *guest, form url.Values) (any, error) {
		id := fmt.Sprintf("UPID:%s:%08X:", Node, s.next())
		s.tasks[id] = work(g, form)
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

func (s *Server) next() int {
	s.serial++
	return s.serial
}

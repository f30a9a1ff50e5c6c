// Package fakeforeman imitates the part of Foreman's API that manages a host's
// compute attributes, with the habits that give providers false diffs. It
// shares no code with computekit, so that the tests can judge one by the other.
//
// Unlike Foreman, it takes an update as the whole new document, so a key that
// the request lacks is removed or goes back to its default.
package fakeforeman

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
)

// Document is a JSON object.
type Document = map[string]any

// Write is a request that tried to change something.
type Write struct {
	Method string
	// Attributes is the request's compute_attributes, or "" if it had none.
	Attributes string
}

// Server is a running imitation, safe for concurrent use.
type Server struct {
	// URL is its address, always on the loopback interface.
	URL string

	http           *httptest.Server
	mu             sync.Mutex
	hosts          map[string]*host
	lastHost       int
	serial         int
	writes         []Write
	failUpdates    bool
	hypervisorDown bool
	rewrite        func(name string, vm Document)
}

type host struct {
	name string
	vm   Document
}

// Start starts a server with no hosts on a free port. Hosts are numbered from 1.
func Start() *Server {
	s := &Server{hosts: map[string]*host{}, rewrite: func(string, Document) {}}
	mux := http.NewServeMux()
	mux.Handle("POST /api/hosts", s.handle(s.create))
	mux.Handle("GET /api/hosts/{id}", s.handle(s.show))
	mux.Handle("GET /api/hosts/{id}/vm_compute_attributes", s.handle(s.showAttributes))
	mux.Handle("PUT /api/hosts/{id}", s.handle(s.update))
	mux.Handle("DELETE /api/hosts/{id}", s.handle(s.destroy))
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// TakeWrites returns the writes since the last call, refused ones too.
func (s *Server) TakeWrites() []Write {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

// Edit lets change read and alter the newest host's VM, as someone at the
// hypervisor's console would. It reports whether there is such a host.
func (s *Server) Edit(change func(vm Document)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, ok := s.hosts[strconv.Itoa(s.lastHost)]
	if ok {
		change(h.vm)
	}
	return ok
}

// Rewrite lets habit alter the VM after every create and update.
func (s *Server) Rewrite(habit func(name string, vm Document)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rewrite = habit
}

// FailUpdates makes every update fail, or work again.
func (s *Server) FailUpdates(fail bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failUpdates = fail
}

// LoseHypervisor makes every VM read back as {}, or as itself again.
func (s *Server) LoseHypervisor(lost bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hypervisorDown = lost
}

type request struct {
	id, name   string
	host       *host
	attributes Document // nil if the request has none
}

func (s *Server) handle(action func(request) (status int, body Document)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var status int
		var body Document
		switch req, err := s.read(r); {
		case err != nil:
			status, body = refuse(http.StatusBadRequest, err.Error())
		case req.id != "" && req.host == nil:
			status, body = refuse(http.StatusNotFound, "no such host")
		default:
			status, body = action(req)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // The client sees a failure here as a cut-off answer.
	}
}

func (s *Server) read(r *http.Request) (request, error) {
	var body struct {
		Host struct {
			Name       string          `json:"name"`
			Attributes json.RawMessage `json:"compute_attributes"`
		} `json:"host"`
	}
	if r.Method == http.MethodPost || r.Method == http.MethodPut {
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			return request{}, err
		}
	}
	if r.Method != http.MethodGet {
		s.writes = append(s.writes, Write{r.Method, string(body.Host.Attributes)})
	}
	req := request{id: r.PathValue("id"), name: body.Host.Name, host: s.hosts[r.PathValue("id")]}
	if body.Host.Attributes == nil {
		return req, nil
	}
	return req, json.Unmarshal(body.Host.Attributes, &req.attributes)
}

func refuse(status int, message string) (int, Document) {
	return status, Document{"error": Document{"message": message}}
}

func (s *Server) create(req request) (int, Document) {
	s.lastHost++
	req.id, req.host = strconv.Itoa(s.lastHost), &host{name: req.name}
	req.host.vm = s.settle(Document{"uuid": fmt.Sprintf("42000000-0000-4000-8000-%012d", s.lastHost)}, req.attributes)
	s.hosts[req.id] = req.host
	s.rewrite(req.name, req.host.vm)
	_, body := s.show(req)
	return http.StatusCreated, body
}

func (s *Server) show(req request) (int, Document) {
	return http.StatusOK, Document{"id": json.Number(req.id), "name": req.host.name}
}

func (s *Server) showAttributes(req request) (int, Document) {
	if s.hypervisorDown {
		return http.StatusOK, Document{}
	}
	vm := maps.Clone(req.host.vm)
	if _, ok := vm["password"]; ok {
		vm["password"] = "********"
	}
	if nics, ok := vm["interfaces"].([]any); ok {
		nics = slices.Clone(nics)
		slices.SortStableFunc(nics, byNameDescending)
		vm["interfaces"] = nics
	}
	return http.StatusOK, numbersAsStrings(vm).(Document)
}

func (s *Server) update(req request) (int, Document) {
	if s.failUpdates {
		return refuse(http.StatusInternalServerError, "the hypervisor is busy")
	}
	req.host.name = req.name
	if req.attributes != nil {
		req.host.vm = s.settle(req.host.vm, req.attributes)
	}
	s.rewrite(req.name, req.host.vm)
	return s.show(req)
}

func (s *Server) destroy(req request) (int, Document) {
	delete(s.hosts, req.id)
	return s.show(req)
}

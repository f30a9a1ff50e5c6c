package apitest

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

const (
	machines   = "/apis/kubevirt.io/v1/namespaces/default/virtualmachines"
	mergePatch = "application/merge-patch+json"
	jsonPatch  = "application/json-patch+json"
)

// serverFile returns a file that scripts/with-kubernetes wrote.
func serverFile(t *testing.T, name string) []byte {
	t.Helper()
	directory := os.Getenv("COMPUTEKIT_KUBERNETES")
	require.NotEmpty(t, directory, "this test needs an API server; run make kubevirt")
	data, err := os.ReadFile(filepath.Join(directory, name))
	require.NoError(t, err)
	return data
}

// definition returns the CRD, with the status subresource that KubeVirt's operator adds.
func definition(t *testing.T) (crd apiextensions.CustomResourceDefinition) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal(serverFile(t, "virtualmachines.yaml"), &crd))
	crd.Spec.Versions[0].Subresources = &apiextensions.CustomResourceSubresources{Status: &apiextensions.CustomResourceSubresourceStatus{}}
	return crd
}

// server is a client of the private API server.
type server struct {
	*testing.T
	client     *http.Client
	url, token string
}

// connect returns a server that has the CRD.
func connect(t *testing.T) server {
	t.Helper()
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(serverFile(t, "apiserver.crt")))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	s := server{t, client, string(serverFile(t, "url")), string(serverFile(t, "token"))}
	crd, err := json.Marshal(definition(t))
	require.NoError(t, err)
	status, answer := s.call(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "application/json", string(crd))
	require.Contains(t, []int{http.StatusCreated, http.StatusConflict}, status, answer)
	require.Eventually(t, func() bool {
		status, _ := s.call(http.MethodGet, machines, "", "")
		return status == http.StatusOK
	}, time.Minute, 100*time.Millisecond)
	return s
}

func (s server) call(method, path, contentType, body string) (status int, answer string) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, bytes.NewBufferString(body))
	require.NoError(s, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	require.NoError(s, err)
	data, err := io.ReadAll(response.Body)
	require.NoError(s, err)
	require.NoError(s, response.Body.Close())
	return response.StatusCode, string(data)
}

// must returns the document in the answer to a call that has to succeed.
func (s server) must(method, path, contentType, body string) computeattr.Blob {
	s.Helper()
	status, answer := s.call(method, path, contentType, body)
	require.Less(s, status, http.StatusMultipleChoices, "%s\n%s", body, answer)
	doc, err := kubevirtattr.Parse([]byte(answer))
	require.NoError(s, err)
	return doc
}

// strict has the server refuse a field that the CRD lacks, instead of dropping it.
const strict = "?fieldValidation=Strict"

var created atomic.Int64

// machine is a VM on the server, with what a provider stores of its last apply.
type machine struct {
	server
	path          string
	applied, echo computeattr.Blob
}

func (s server) create(config computeattr.Blob) *machine {
	s.Helper()
	name := fmt.Sprintf("vm-%d-%d", os.Getpid(), created.Add(1))
	request, err := flavor.CreateRequest(name, config)
	require.NoError(s, err)
	m := &machine{server: s, path: machines + "/" + name}
	m.remember(computeattr.Input{Config: config}, s.must(http.MethodPost, machines+strict, "application/json", request.String()))
	return m
}

func (m *machine) remember(in computeattr.Input, after computeattr.Blob) {
	m.Helper()
	outcome, err := flavor.Rules().Outcome(in, after)
	require.NoError(m, err)
	m.applied, m.echo = outcome.Applied, outcome.Echo
}

func (m *machine) read() computeattr.Blob { return m.must(http.MethodGet, m.path, "", "") }

func (m *machine) plan(config computeattr.Blob) computeattr.Plan {
	m.Helper()
	return plan(m.T, computeattr.Input{Previous: m.applied, Applied: m.applied, Echo: m.echo, Config: config, Remote: m.read()})
}

// send carries out a plan, and returns the server's answer.
func (m *machine) send(plan computeattr.Plan) (status int, answer string) {
	m.Helper()
	request, err := flavor.UpdateRequest(plan)
	require.NoError(m, err)
	if status, answer = m.call(http.MethodPatch, m.path+strict, mergePatch, request.String()); status == http.StatusOK {
		after, err := kubevirtattr.Parse([]byte(answer))
		require.NoError(m, err)
		m.remember(plan.Input(), after)
	}
	return status, request.String() + "\n" + answer
}

func (m *machine) apply(config computeattr.Blob) {
	m.Helper()
	status, answer := m.send(m.plan(config))
	require.Equal(m, http.StatusOK, status, answer)
}

package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
)

const (
	domainType = "qemu" // emulation, so that the example runs without KVM
	cpuMapDir  = "/usr/share/libvirt/cpu_map"
)

// libvirtd is a session daemon, on which the example knows domains by name.
type libvirtd struct{ socket string }

func libvirtOf(meta any) libvirtd {
	if configured, ok := meta.(*settings); ok {
		return libvirtd{configured.libvirtSocket}
	}
	return libvirtd{}
}

// connected runs use on a connection of its own.
func (l libvirtd) connected(use func(*libvirt.Libvirt) error) error {
	if l.socket == "" {
		return errors.New("set libvirt_socket in the provider block")
	}
	conn := libvirt.NewWithDialer(dialers.NewLocal(dialers.WithSocket(l.socket)))
	if err := conn.ConnectToURI(libvirt.QEMUSession); err != nil {
		return fmt.Errorf("connecting to libvirtd at %s: %w", l.socket, err)
	}
	return errors.Join(use(conn), conn.Disconnect())
}

// isGone is libvirt.IsNotFound, which does not look inside joined errors.
func isGone(err error) bool {
	cause, ok := errors.AsType[libvirt.Error](err)
	return ok && libvirt.IsNotFound(cause)
}

// storedDomain is a domain's definition, with every element that libvirt returned.
type storedDomain struct {
	Name, Title string
	document    computeattr.Blob
}

// read returns a domain's stored definition, and the CPU in it.
func (l libvirtd) read(name string) (storedDomain, cpu.Spec, error) {
	document, _, err := l.readXML(name)
	if err != nil {
		return storedDomain{}, cpu.Spec{}, err
	}
	title, _ := document.Get("/title/#text")
	spec, err := libvirtattr.DecodeCPU(document)
	return storedDomain{name, title.Text(), document}, spec, err
}

// smallDomain is all that a domain needs besides its name and its CPU.
var smallDomain = computeattr.MustParse(`{
	"@type": "` + domainType + `",
	"memory": {"@unit": "MiB", "#text": "128"},
	"os": {"type": {"#text": "hvm"}}
}`)

func (l libvirtd) create(name, title string, spec cpu.Spec) error {
	domain, err := libvirtattr.EncodeCPU(smallDomain, spec)
	if err != nil {
		return err
	}
	return l.defineNamed(domain, name, title)
}

func (l libvirtd) update(domain storedDomain, title string, plan computeattr.Plan) error {
	updated, err := libvirtattr.ApplyCPU(domain.document, plan)
	if err != nil {
		return err
	}
	return l.defineNamed(updated, domain.Name, title)
}

func (l libvirtd) defineNamed(domain computeattr.Blob, name, title string) (err error) {
	if domain, err = domain.With("/name/#text", name); err != nil {
		return err
	}
	if domain, err = domain.With("/title/#text", title); err != nil {
		return err
	}
	text, err := libvirtattr.FormatXML(domain)
	if err != nil {
		return err
	}
	return l.defineXML(string(text))
}

func (l libvirtd) defineXML(text string) error {
	return l.connected(func(conn *libvirt.Libvirt) error {
		_, err := conn.DomainDefineXML(text)
		return err
	})
}

func (l libvirtd) undefine(name string) error {
	return l.connected(func(conn *libvirt.Libvirt) error {
		domain, err := conn.DomainLookupByName(name)
		if isGone(err) {
			return nil
		}
		if err != nil {
			return err
		}
		return conn.DomainUndefineFlags(domain, libvirt.DomainUndefineNvram)
	})
}

// node describes the host, with the models and flags that its hypervisor offers.
func (l libvirtd) node() (nodeinfo.Info, error) {
	var info nodeinfo.Info
	err := l.connected(func(conn *libvirt.Libvirt) error {
		capabilities, err := conn.ConnectGetCapabilities()
		if err != nil {
			return err
		}
		if info, err = nodeinfo.Parse([]byte(capabilities)); err != nil {
			return err
		}
		offer, err := conn.ConnectGetDomainCapabilities(nil, nil, nil, libvirt.OptString{domainType}, 0)
		if err != nil {
			return err
		}
		if info, err = info.WithDomainCapabilities([]byte(offer)); err != nil {
			return err
		}
		info.Name, err = conn.ConnectGetHostname()
		return err
	})
	if err != nil {
		return nodeinfo.Info{}, err
	}
	// Both documents list only the flags that a named model lacks. The daemon is
	// on this machine, so its CPU map is too.
	cpuMap, err := nodeinfo.LoadCPUMap(os.DirFS(cpuMapDir))
	if err != nil {
		return nodeinfo.Info{}, fmt.Errorf("%s: %w", cpuMapDir, err)
	}
	return info.WithCPUMap(cpuMap), nil
}

package opennebulaattr

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
	"github.com/computekit/computekit/internal/xmldoc"
	"github.com/computekit/computekit/platform/preset"
)

// Parse reads template text, or XML whose root is TEMPLATE, USER_TEMPLATE, VM
// (from one.vm.info) or VMTEMPLATE (from one.template.info). Of the last two it
// returns what a creation template would hold: NAME, TEMPLATE, the BACKUP_CONFIG
// of BACKUPS, and USER_TEMPLATE in one object. A setting such as CPU_MODEL does
// nothing in a VM's USER_TEMPLATE, so it is left out.
//
// Names become upper case, and every value is a string. A section is an object,
// and a repeated name an array. DISK, NIC, NIC_ALIAS, NUMA_NODE, PCI,
// SCHED_ACTION, SECURITY_GROUP_RULE and SNAPSHOT are arrays even when there is
// one. As on a VM, only the first CPU_MODEL and TOPOLOGY count.
//
// The input may be 16 MiB. Errors in template text are a [*computeattr.Error]
// with the line and column, and never quote a value.
func Parse(data []byte) (computeattr.Blob, error) {
	if len(data) > xmldoc.MaxSize {
		return computeattr.Blob{}, fmt.Errorf("the template is larger than the limit of %d MiB", xmldoc.MaxSize>>20)
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return computeattr.Blob{}, fmt.Errorf("reading the template's text: %w", err)
	}
	var attributes template
	if bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("<")) {
		attributes, err = parseXML(data)
	} else {
		attributes, err = parseText(decoded)
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return attributes.blob()
}

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) child(name string) element {
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			return child
		}
	}
	return element{}
}

func (e element) pair() pair { return pair{strings.ToUpper(e.XMLName.Local), e.Text} }

func parseXML(data []byte) (template, error) {
	var root element
	err := xmldoc.Decode(data, "TEMPLATE", &root)
	if other, ok := errors.AsType[*xmldoc.RootError](err); ok {
		if !slices.Contains([]string{"USER_TEMPLATE", "VM", "VMTEMPLATE"}, other.Got) {
			return nil, fmt.Errorf("%w, <VM> or <VMTEMPLATE>", err)
		}
		err = xmldoc.Decode(data, other.Got, &root)
	}
	if err != nil {
		return nil, err
	}
	var attributes template
	for _, e := range root.attributes() {
		a := attribute{pair: e.pair(), isSection: len(e.Children) > 0}
		if !isName(e.XMLName.Local) {
			return nil, preset.ErrorAt("/"+a.name, "%w", errName)
		}
		for _, child := range e.Children {
			switch path := "/" + a.name + "/" + child.XMLName.Local; {
			case len(child.Children) > 0:
				return nil, preset.ErrorAt(path, "%w", errNested)
			case !isName(child.XMLName.Local):
				return nil, preset.ErrorAt(path, "%w", errName)
			}
			a.pairs = append(a.pairs, child.pair())
		}
		attributes = append(attributes, a)
	}
	return attributes, nil
}

// attributes returns the elements of a root that make up its template. A name
// comes from the first part that has it.
func (e element) attributes() (attributes []element) {
	if !strings.HasPrefix(e.XMLName.Local, "VM") {
		return e.Children
	}
	seen := names{}
	add := func(part ...element) {
		part = slices.DeleteFunc(part, func(a element) bool { return a.XMLName.Local == "" || seen[a.XMLName.Local] })
		for _, a := range part {
			seen[a.XMLName.Local] = true
		}
		attributes = append(attributes, part...)
	}
	add(e.child("NAME"))
	add(e.child("TEMPLATE").Children...)
	if backup := e.child("BACKUPS").child("BACKUP_CONFIG"); backup.Children != nil {
		add(backup)
	}
	add(slices.DeleteFunc(e.child("USER_TEMPLATE").Children, isIdleCopy)...)
	return attributes
}

// isIdleCopy reports whether a user attribute only looks like a setting of the VM.
// The server itself leaves a 0 there, as for MEMORY_SLOTS, which rightly says "none".
func isIdleCopy(a element) bool { return isAmong(a.XMLName.Local, settingNames) && a.Text != "0" }

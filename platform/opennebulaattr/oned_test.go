package opennebulaattr_test

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// oned imitates the server's calls on one VM. It shares no code with the package,
// and TestImitationReproducesRecordings holds it to a real server's answers.
type oned struct {
	id                     int
	name                   string
	isRunning              bool
	template, user, backup attributes
	// busy is the LCM_STATE of a call that is still being carried out, or 0.
	busy int
	// guestContext is the CONTEXT that the running guest was last given.
	guestContext section
}

// section holds an attribute that is only a text under the key "".
type section map[string]string

type attributes map[string][]section

func (a attributes) first(name string) section {
	if len(a[name]) == 0 {
		return nil
	}
	return a[name][0]
}

func (a attributes) text(name string) string { return a.first(name)[""] }
func (a attributes) number(name string) int  { return number(a.text(name)) }
func (a attributes) set(name, text string)   { a[name] = []section{{"": text}} }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

type xmlNode struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []xmlNode `xml:",any"`
}

func (n xmlNode) child(name string) xmlNode {
	return n.Children[slices.IndexFunc(n.Children, func(c xmlNode) bool { return c.XMLName.Local == name })]
}

func (n xmlNode) attributes() attributes {
	found := attributes{}
	for _, child := range n.Children {
		values := section{}
		if child.Children == nil {
			values[""] = child.Text
		}
		for _, leaf := range child.Children {
			values[leaf.XMLName.Local] = leaf.Text
		}
		found[child.XMLName.Local] = append(found[child.XMLName.Local], values)
	}
	return found
}

// loadVM returns the VM that an answer of one.vm.info describes.
func loadVM(t *testing.T, info string) *oned {
	t.Helper()
	var vm xmlNode
	require.NoError(t, xml.Unmarshal([]byte(info), &vm))
	o := &oned{
		id: number(vm.child("ID").Text), name: vm.child("NAME").Text, isRunning: vm.child("STATE").Text == "3",
		template: vm.child("TEMPLATE").attributes(), user: vm.child("USER_TEMPLATE").attributes(), backup: attributes{},
	}
	if backups := vm.child("BACKUPS"); backups.child("BACKUP_CONFIG").Children != nil {
		o.backup["BACKUP_CONFIG"] = backups.attributes()["BACKUP_CONFIG"]
	}
	o.guestContext = maps.Clone(o.template.first("CONTEXT"))
	return o
}

func (o *oned) info() string {
	state := map[bool]int{true: 3, false: 8}[o.isRunning]
	return fmt.Sprintf("<VM><ID>%d</ID><NAME>%s</NAME><STATE>%d</STATE><TEMPLATE>%s</TEMPLATE><USER_TEMPLATE>%s</USER_TEMPLATE><BACKUPS>%s</BACKUPS></VM>",
		o.id, o.name, state, o.template.xml(), o.user.xml(), cmp.Or(o.backup.xml(), "<BACKUP_CONFIG/>"))
}

func (a attributes) xml() (text string) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		for _, values := range a[name] {
			text += "<" + name + ">"
			for _, key := range slices.Sorted(maps.Keys(values)) {
				if key == "" {
					text += "<![CDATA[" + values[key] + "]]>"
				} else {
					text += fmt.Sprintf("<%s><![CDATA[%s]]></%[1]s>", key, values[key])
				}
			}
			text += "</" + name + ">\n"
		}
	}
	return text
}

var templateToken = regexp.MustCompile(`(\w+)=(?:(\[)|"((?:\\"|[^"])*)"|(\w+))|\]`)

// readTemplate reads what a call sends. The server trims every value.
func readTemplate(text string) (attributes, error) {
	sent := attributes{}
	if strings.HasPrefix(text, "<") {
		var root xmlNode
		if err := xml.Unmarshal([]byte(text), &root); err != nil {
			return nil, err
		}
		sent, text = root.attributes(), ""
	}
	var open section
	for _, token := range templateToken.FindAllStringSubmatch(text, -1) {
		switch name, value := token[1], strings.ReplaceAll(token[3], `\"`, `"`)+token[4]; {
		case name == "":
			open = nil
		case token[2] != "":
			open = section{}
			sent[name] = append(sent[name], open)
		case open != nil:
			open[name] = value
		default:
			sent[name] = append(sent[name], section{"": value})
		}
	}
	for _, values := range slices.Concat(slices.Collect(maps.Values(sent))...) {
		for key, value := range values {
			values[key] = strings.TrimSpace(value)
		}
	}
	return sent, nil
}

// call makes one call. One that fails leaves the VM as it was.
func (o *oned) call(t *testing.T, method string, args ...string) error {
	t.Helper()
	if o.busy != 0 {
		return errors.New("configuration cannot be updated in state " + map[int]string{17: "HOTPLUG", 66: "HOTPLUG_RESIZE"}[o.busy])
	}
	sent, err := readTemplate(args[0])
	require.NoError(t, err)
	next, last := loadVM(t, o.info()), args[len(args)-1]
	next.guestContext = o.guestContext
	switch method {
	case "one.vm.resize":
		err = next.resize(sent)
	case "one.vm.updateconf":
		err = next.updateConf(sent, last == "1")
	case "one.vm.update":
		if last == "0" {
			clear(next.user)
		}
		maps.Copy(next.user, sent)
	case "one.vm.attach":
		next.attach("DISK", sent)
	case "one.vm.attachnic":
		next.attach("NIC", sent)
	case "one.vm.detach":
		next.detach("DISK", args[0])
	case "one.vm.detachnic":
		next.detach("NIC", args[0])
	case "one.vm.attachsg":
		next.device("NIC", args[0])["SECURITY_GROUPS"] += "," + last
	case "one.vm.diskresize":
		disk := next.device("DISK", args[0])
		if number(last) <= number(disk["SIZE"]) {
			return errors.New("New disk size has to be greater than current one")
		}
		disk["SIZE"] = last
	default:
		require.Fail(t, "unknown method", method)
	}
	if err == nil {
		*o = *next
	}
	return err
}

// waitWhile lets the VM finish a call, if that is the state that it is in.
func (o *oned) waitWhile(state int) {
	if o.busy == state {
		o.busy = 0
	}
}

func (o *oned) device(kind, id string) section {
	for _, device := range o.template[kind] {
		if device[kind+"_ID"] == id {
			return device
		}
	}
	return nil
}

func (o *oned) attach(kind string, sent attributes) {
	id := 0
	for _, other := range slices.Concat(o.template[kind], o.template["CONTEXT"], o.template["NIC_ALIAS"]) {
		if used, ok := other[kind+"_ID"]; ok {
			id = max(id, number(used)+1)
		}
	}
	device := sent.first(kind)
	device[kind+"_ID"] = strconv.Itoa(id)
	o.template[kind] = append(o.template[kind], device)
	if kind == "NIC" {
		device["IP"] = fmt.Sprint("192.0.2.", id+1)
		o.writeNetworkContext(o.template.first("CONTEXT"))
		o.guestContext = maps.Clone(o.template.first("CONTEXT"))
	}
}

func (o *oned) detach(kind, id string) {
	o.template[kind] = slices.DeleteFunc(o.template[kind], func(device section) bool { return device[kind+"_ID"] == id })
	if kind == "NIC" {
		maps.DeleteFunc(o.template.first("CONTEXT"), func(key, _ string) bool { return strings.HasPrefix(key, "ETH"+id+"_") })
		o.guestContext = maps.Clone(o.template.first("CONTEXT"))
	}
}

func (o *oned) resize(sent attributes) error {
	vm, topology := o.template, o.template.first("TOPOLOGY")
	isPinned := topology != nil && topology["PIN_POLICY"] != "NONE"
	if o.isRunning && isPinned {
		return errors.New("Cannot resize a pinned VM")
	} else if o.isRunning {
		o.busy = 66
	}
	if share, _ := strconv.ParseFloat(sent.text("CPU"), 32); share > 0 {
		vm.set("CPU", strconv.FormatFloat(share, 'g', 6, 64))
	}
	for _, name := range []string{"VCPU", "MEMORY"} {
		if sent.number(name) > 0 {
			vm.set(name, sent.text(name))
		}
	}
	if topology == nil {
		return nil
	}
	perCore := number(topology["SOCKETS"]) * number(topology["THREADS"])
	if vm.number("VCPU")%perCore != 0 {
		return errors.New("new VCPU is not multiple of the total number of threads")
	}
	topology["CORES"] = strconv.Itoa(vm.number("VCPU") / perCore)
	if isPinned {
		vm.set("CPU", vm.text("VCPU"))
	}
	for _, node := range vm["NUMA_NODE"] {
		node["TOTAL_CPUS"] = strconv.Itoa(vm.number("VCPU") / len(vm["NUMA_NODE"]))
		node["MEMORY"] = strconv.Itoa(vm.number("MEMORY") * 1024 / len(vm["NUMA_NODE"]))
	}
	return nil
}

// encrypted stands in for the server's cipher, and knows the one result that an update in the recordings needs.
func encrypted(password string) string {
	return cmp.Or(map[string]string{"s3cret-two": "hh8NSgqraQO50pzjK8xeeg=="}[password], base64.StdEncoding.EncodeToString([]byte(password)))
}

package sdkattr

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/nodeattr"
)

// unknownNodeNumber cannot be taken for a real id, count or size, as 0 could.
const unknownNodeNumber = -1

// NodeSchema returns the computed attributes of a data source that describes a host,
// under the JSON names of [nodeinfo.Info]. The caller may add to the map, and delete from it.
func NodeSchema() map[string]*schema.Schema {
	attributes := nodeMembers(reflect.TypeFor[nodeinfo.Info]())
	for name, attribute := range attributes {
		attribute.Description = nodeattr.Descriptions[name]
	}
	return attributes
}

func nodeMembers(object reflect.Type) map[string]*schema.Schema {
	members := map[string]*schema.Schema{}
	for name, typ := range nodeattr.Types(object) {
		member := &schema.Schema{Type: valueTypes[typ.Kind()], Computed: true}
		switch isCollection := typ.Kind() == reflect.Slice || typ.Kind() == reflect.Map; {
		case isCollection && typ.Elem().Kind() == reflect.Struct:
			member.Elem = &schema.Resource{Schema: nodeMembers(typ.Elem())}
		case isCollection:
			member.Elem = &schema.Schema{Type: valueTypes[typ.Elem().Kind()]}
		}
		members[name] = member
	}
	return members
}

// StoreNode sets the attributes of [NodeSchema] from info, but for those that the schema lacks or the
// configuration sets. What info does not say is null. Inside a list of objects the SDK has no null,
// so there an unknown number is -1, and anything else is zero. The id is never null.
func StoreNode(d *schema.ResourceData, info nodeinfo.Info) error {
	config := d.GetRawConfig()
	isComputed := func(name string) bool {
		return config.Type().HasAttribute(name) && (config.IsNull() || config.GetAttr(name).IsNull())
	}
	for name, value := range nodeattr.Values(info, unknownNodeNumber) {
		if name == "id" || !isComputed(name) {
			continue
		}
		if err := d.Set(name, value); err != nil {
			return fmt.Errorf("storing the node's %s: %w", name, err)
		}
	}
	if id := rawAttribute(config, "id"); id.IsNull() {
		d.SetId(cmp.Or(info.ID, d.Id(), info.Name, "unknown"))
	} else {
		d.SetId(id.AsString())
	}
	return nil
}

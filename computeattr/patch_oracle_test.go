package computeattr_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These apply patches to encoding/json's values, and share no code with the library.

func decode(t testing.TB, text string) any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	require.NoError(t, decoder.Decode(&value), text)
	return value
}

func applyMergePatch(target, patch any) any {
	members, isObject := patch.(map[string]any)
	if !isObject {
		return patch
	}
	result, isObject := target.(map[string]any)
	if !isObject {
		result = map[string]any{}
	}
	for key, value := range members {
		if value == nil {
			delete(result, key)
		} else {
			result[key] = applyMergePatch(result[key], value)
		}
	}
	return result
}

func applyJSONPatch(t testing.TB, target any, patch string) any {
	t.Helper()
	for _, item := range decode(t, patch).([]any) {
		operation := item.(map[string]any)
		target = applyOperation(t, target, strings.Split(operation["path"].(string), "/")[1:], operation["op"].(string), operation["value"])
	}
	return target
}

func applyOperation(t testing.TB, target any, path []string, op string, value any) any {
	if len(path) == 0 {
		return value
	}
	last := len(path) == 1
	if list, isList := target.([]any); isList {
		if last && op == "add" && path[0] == "-" {
			return append(list, value)
		}
		i, err := strconv.Atoi(path[0])
		require.NoError(t, err)
		require.False(t, last && op == "add", "an insertion would move items")
		if last && op == "remove" {
			return slices.Delete(list, i, i+1)
		}
		list[i] = applyOperation(t, list[i], path[1:], op, value)
		return list
	}
	members, key := target.(map[string]any), strings.NewReplacer("~1", "/", "~0", "~").Replace(path[0])
	if !last || op != "add" {
		require.Contains(t, members, key)
	}
	if last && op == "remove" {
		delete(members, key)
	} else {
		members[key] = applyOperation(t, members[key], path[1:], op, value)
	}
	return members
}

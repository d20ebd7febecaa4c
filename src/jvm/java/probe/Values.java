package patchdeck.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The arguments of one call as it began, and its locals, fields and result as it ended. */
public final class Values {
    private static final Object UNSET = new Object();

    private final Call call;
    private final Site site;
    private final Map<String, Object> fields = new LinkedHashMap<>();
    private final Object[] variables;
    private final String[] arguments;
    Object self;

    Values(Call call, String step, int number, int calls) {
        this.call = call;
        site = call.usage.site;
        fields.put("file", site.file);
        fields.put("name", site.name);
        fields.put("step", step);
        fields.put("number", number);
        fields.put("of", calls);
        variables = new Object[site.variables.size()];
        Arrays.fill(variables, UNSET);
        arguments = new String[1 + site.parameters];
    }

    void store(int variable, Object value) {
        char type = site.variables.get(variable).charAt(0);
        Object typed = value;
        if (type == 'Z' && value instanceof Integer) {
            typed = (Integer) value != 0;
        } else if (type == 'C' && value instanceof Integer) {
            typed = (char) ((Integer) value).intValue();
        }
        if (variable > 0 && variable < arguments.length && arguments[variable] == null) {
            arguments[variable] = call.trace.show(typed);
        }
        variables[variable] = typed;
    }

    void finish(Throwable thrown) {
        if (thrown != null) {
            end(thrown instanceof Trace.Stop ? "stopped" : "threw", thrown.getClass().getSimpleName());
        } else {
            end("returned", variables[0] == UNSET ? "" : call.trace.show(variables[0]));
        }
    }

    private void end(String how, String result) {
        fields.put("last_line", call.line());
        fields.put("ending", how);
        fields.put("result", result);

        List<List<String>> given = new ArrayList<>();
        for (int i = 1; i < arguments.length; i++) {
            given.add(Arrays.asList(name(i), arguments[i] == null ? "?" : arguments[i]));
        }
        fields.put("arguments", given);

        List<List<String>> locals = new ArrayList<>();
        for (int i = 1; i < variables.length; i++) {
            String value = variables[i] == UNSET ? null : call.trace.show(variables[i]);
            if (value != null && (i >= arguments.length || !value.equals(arguments[i]))) {
                locals.add(Arrays.asList(name(i), value));
            }
        }
        for (String field : site.fields) {
            Object value = self == null ? UNSET : Show.field(self, field, UNSET);
            if (value != UNSET) {
                locals.add(Arrays.asList("this." + field, call.trace.show(value)));
            }
        }
        fields.put("locals", locals);

        Arrays.fill(variables, UNSET);
        self = null;
    }

    private String name(int variable) {
        return site.variables.get(variable).substring(1);
    }

    /** The fields of the {@code call} event. */
    public Map<String, Object> fields() {
        if (!fields.containsKey("locals")) {
            // It still runs, or it is a constructor that threw: those can have no handler.
            end("stopped", "");
        }
        return fields;
    }
}

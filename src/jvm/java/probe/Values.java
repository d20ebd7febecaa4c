package patchdeck.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The arguments of one call as it began, and its locals, fields and result as it ended. */
public final class Values {
    private static final Object UNSET = new Object();

    private final Call call;
    private final Site site;
    private final List<String> heading;
    private final Object[] variables;
    private final String[] arguments;
    private List<String> ending;
    Object self;

    Values(Call call, String step, int number, int calls) {
        this.call = call;
        site = call.usage.site;
        heading = Arrays.asList("call", site.file, site.name, step, String.valueOf(number), String.valueOf(calls));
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
        List<String> shown = new ArrayList<>(Arrays.asList(String.valueOf(call.line()), how, result));
        for (int i = 1; i < arguments.length; i++) {
            shown.addAll(Arrays.asList("argument", name(i), arguments[i] == null ? "?" : arguments[i]));
        }
        for (int i = 1; i < variables.length; i++) {
            String value = variables[i] == UNSET ? null : call.trace.show(variables[i]);
            if (value != null && (i >= arguments.length || !value.equals(arguments[i]))) {
                shown.addAll(Arrays.asList("local", name(i), value));
            }
        }
        for (String field : site.fields) {
            Object value = self == null ? UNSET : Show.field(self, field, UNSET);
            if (value != UNSET) {
                shown.addAll(Arrays.asList("local", "this." + field, call.trace.show(value)));
            }
        }
        ending = shown;
        Arrays.fill(variables, UNSET);
        self = null;
    }

    private String name(int variable) {
        return site.variables.get(variable).substring(1);
    }

    /**
     * The file, the method, the test's line, the call's number, the count of calls, the last line, how it
     * ended and with what; then a kind, a name and a value for each variable.
     */
    public String[] event() {
        if (ending == null) {
            // It still runs, or it is a constructor that threw: those can have no handler.
            end("stopped", "");
        }
        List<String> fields = new ArrayList<>(heading);
        fields.addAll(ending);
        return fields.toArray(new String[0]);
    }
}

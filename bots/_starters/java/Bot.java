// Your bot. Try it with `arena check my_bot`, and enter it with `arena submit my_bot`.
// Each line of standard input is a JSON message: see docs/reference/protocol.md.
// Print for debugging on System.err only.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.StringJoiner;

public class Bot {
    static double standAt;

    static String play(String view) {
        return number(view, "total", 0) < standAt ? "hit" : "stand";
    }

    static long bet(String view) {
        return (long) number(view, "min_bet", 0);
    }

    /** The first number under a key. To read more of a view, put a JSON library's jar in this folder. */
    static double number(String text, String key, double otherwise) {
        int start = text.indexOf("\"" + key + "\":");
        if (start < 0) return otherwise;
        int end = start += key.length() + 3;
        while (",}".indexOf(text.charAt(end)) < 0) end++;
        return Double.parseDouble(text.substring(start, end));
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        standAt = number(input.readLine(), "stand_at", 5); // From `params` in the league file, if it is there.
        send("{\"protocol\": 1, \"asks\": [\"play\", \"bet\"]}");

        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] parts = line.split("\\{\"handle\":"); // The request's own keys, then each view.
            boolean isBet = parts[0].contains("\"type\":\"bet\"");
            StringJoiner answers = new StringJoiner(", ");
            for (int i = 1; i < parts.length; i++) {
                answers.add(isBet ? Long.toString(bet(parts[i])) : "\"" + play(parts[i]) + "\"");
            }
            send("{\"id\": " + (long) number(parts[0], "id", 0) + ", \"answers\": [" + answers + "]}");
        }
    }

    static void send(String message) {
        System.out.println(message);
        System.out.flush(); // Or the reply may stay in a buffer, and the referee waits.
    }
}

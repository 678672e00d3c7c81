/* Your bot. Try it with `arena check my_bot`, and enter it with `arena submit my_bot`.
   Each line of standard input is a JSON message: see docs/reference/protocol.md.
   Print for debugging on stderr only. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double stand_at;

/* The first number under a key, such as total, from `text` on. */
static double number(const char *text, const char *key, double otherwise) {
    const char *found = strstr(text, key);
    return found ? strtod(found + strlen(key), NULL) : otherwise;
}

static const char *play(const char *view) {
    return number(view, "\"total\":", 0) < stand_at ? "hit" : "stand";
}

static long long bet(const char *view) {
    return (long long)number(view, "\"min_bet\":", 0);
}

int main(void) {
    static char line[1 << 22];
    const char *new_view = "{\"handle\":";

    if (!fgets(line, sizeof line, stdin)) return 1;
    stand_at = number(line, "\"stand_at\":", 5); /* From `params` in the league file, if it is there. */
    puts("{\"protocol\": 1, \"asks\": [\"play\", \"bet\"]}");
    fflush(stdout);

    while (fgets(line, sizeof line, stdin)) {
        int is_bet = strstr(line, "\"type\":\"bet\"") != NULL;
        const char *comma = "";
        printf("{\"id\": %.0f, \"answers\": [", number(line, "\"id\":", 0));
        for (const char *view = strstr(line, new_view); view; view = strstr(view + 1, new_view)) {
            if (is_bet) printf("%s%lld", comma, bet(view));
            else printf("%s\"%s\"", comma, play(view));
            comma = ", ";
        }
        puts("]}");
        fflush(stdout); /* Or the reply may stay in a buffer, and the referee waits. */
    }
    return 0;
}

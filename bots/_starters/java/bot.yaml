build: [javac, -encoding, UTF-8, Bot.java]
command: [java, -cp, ., Bot]

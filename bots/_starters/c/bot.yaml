build: [gcc, -O2, -o, bot, bot.c]
command: [./bot]

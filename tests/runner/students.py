"""Small bots as students write them. Each works under `python bot.py`, in a folder that has the files of `SHIPPED`."""

from arena.runner.host import loader as blocked

SHIPPED = {
    "bot.log": "a line from my last run\n",
    "logs/old.txt": "",
    "policy.json": '{"stand_at": 5}',
    "hands.csv": "total,hit\n1,1\n2,1\n3,1\n4,1\n5,0\n6,0\n7,0\n",
    "settings.ini": "[bot]\nstand_at = 5\n",
    "env/__init__.py": "STAND_AT = 5\n",
    "helpers.py": "def limit():\n    return 5\n",
}

TRAINING = """
import pickle, sqlite3, os

class Policy:
    stand_at = 5

os.mkdir("empty")
pickle.dump(Policy(), open("policy.pickle", "wb"))
db = sqlite3.connect("games.db")
db.executescript("PRAGMA journal_mode=WAL; CREATE TABLE policy (stand_at); INSERT INTO policy VALUES (5)")
db.close()
"""
"""What the student ran once, as a script, before handing in."""

RUNS = {
    "appends to its log": """
        import logging
        logging.basicConfig(filename='bot.log', level=10)
        logging.info('up')
        LIMIT = 3 + len(open('bot.log').readlines())
    """,
    "rotates its log": """
        from logging.handlers import RotatingFileHandler as R
        R('bot.log', backupCount=2).doRollover()
        LIMIT = 5 + len(open('bot.log').read())
    """,
    "writes beside its file": """
        from pathlib import Path
        note = Path(__file__).parent / 'logs' / 'new.txt'
        note.write_text('5')
        LIMIT = int(open('logs/new.txt').read())
    """,
    "writes into an empty folder": """
        open('empty/note', 'w').write('5')
        LIMIT = int(open('empty/note').read())
    """,
    "touches a file": """
        from pathlib import Path
        Path('flag').touch()
        Path('bot.log').touch()
        LIMIT = 5 * Path('flag').exists()
    """,
    "updates a table in WAL mode": """
        import sqlite3
        db = sqlite3.connect('games.db')
        db.execute('INSERT INTO policy VALUES (9)')
        db.commit()
        (LIMIT,), _ = db.execute('SELECT * FROM policy')
    """,
    "keeps a shelf": """
        import shelve
        with shelve.open('memory') as shelf:
            shelf['at'] = 5
        LIMIT = shelve.open('memory')['at']
    """,
    "backs up its policy": """
        import json, shutil
        shutil.copy('policy.json', 'a')
        shutil.copy2('a', 'logs/b')
        shutil.copytree('logs', 'backup')
        shutil.rmtree('logs')
        LIMIT = json.load(open('backup/b'))['stand_at']
    """,
    "saves atomically": """
        import os, tempfile
        with tempfile.NamedTemporaryFile('w', delete=False) as f:
            f.write('5')
            os.fsync(f)
        os.replace(f.name, 'policy.json')
        LIMIT = int(open('policy.json').read())
    """,
    "unpacks an archive": """
        import json, shutil
        shutil.make_archive('logs/all', 'gztar', '.', 'policy.json')
        shutil.unpack_archive('logs/all.tar.gz', 'out')
        LIMIT = json.load(open('out/policy.json'))['stand_at']
    """,
    "loads a pickle of its own class": """
        import pickle
        class Policy:
            stand_at = 5
        LIMIT = pickle.load(open('policy.pickle', 'rb')).stand_at
    """,
    "reads its settings": """
        import argparse, configparser
        argparse.ArgumentParser().parse_args()
        ini = configparser.ConfigParser()
        ini.read('settings.ini')
        LIMIT = ini.getint('bot', 'stand_at')
    """,
    "has a package named env": """
        import env, helpers
        LIMIT = min(env.STAND_AT, helpers.limit())
    """,
    "imports all of arena": """
        import sys
        from arena import *
        assert 'play' not in dir() and 'numpy' not in sys.modules
        LIMIT = total('5s')
    """,
    "uses a ThreadPool": """
        from multiprocessing.pool import ThreadPool
        with ThreadPool(4) as pool:
            LIMIT = max(pool.map(abs, range(-5, 0)))
    """,
    "uses multiprocessing's locks": """
        import multiprocessing as mp, threading
        lock, done, line = mp.RLock(), mp.Event(), mp.Queue()
        count = mp.Value('i', 4)
        def work():
            with lock, lock, count.get_lock():
                line.put(count.value + 1)
            done.set()
        threading.Thread(target=work).start()
        done.wait()
        LIMIT = line.get()
        plain = mp.Lock()
        assert [plain.acquire(timeout=0.01) for _ in 'ab'] == [True, False]
    """,
    "uses futures": """
        from concurrent.futures import ThreadPoolExecutor
        LIMIT = ThreadPoolExecutor().submit(int, '5').result()
    """,
    "uses asyncio": """
        import asyncio
        LIMIT = asyncio.run(asyncio.wait_for(asyncio.to_thread(int, '5'), 5))
    """,
    "sets an alarm": """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.alarm(5)
        LIMIT = signal.alarm(0)
    """,
    "guesses a file's type": """
        import mimetypes
        LIMIT = 5 * (mimetypes.guess_type('a.json')[0] == 'application/json')
    """,
    "knows the time in Rome": """
        import datetime, zoneinfo
        LIMIT = 4 + zoneinfo.ZoneInfo('Europe/Rome').utcoffset(datetime.datetime(2020, 1, 1)).seconds // 3600
    """,
    "logs who and where it is": """
        import getpass, locale, os, platform, secrets, uuid
        locale.setlocale(locale.LC_ALL, '')
        print(getpass.getuser(), platform.platform(), os.cpu_count(), uuid.uuid4(), secrets.token_hex())
        LIMIT = 5
    """,
    "profiles itself": """
        import cProfile, psutil, resource, tracemalloc
        tracemalloc.start()
        cProfile.run('1', 'profile')
        print(psutil.Process().memory_info(), resource.getrusage(0))
        LIMIT = 5
    """,
    "maps far more than memory_mb": """
        import mmap, tempfile
        file = tempfile.TemporaryFile()
        file.truncate(30 << 20)
        maps = [mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) for _ in range(40)]
        LIMIT = 5 + maps[-1][0]
    """,
    "saves numpy arrays": """
        import numpy as np
        np.save('q.npy', np.arange(9))
        np.savez_compressed('logs/q', q=[1])
        LIMIT = np.load('q.npy', mmap_mode='r')[5]
    """,
    "fits a line": """
        import numpy as np
        rows = np.loadtxt('hands.csv', delimiter=',', skiprows=1)
        slope, _ = np.polyfit(*rows.T, 1)
        np.linalg.eig(np.random.default_rng(1).random((40, 40)))
        LIMIT = 5 * (slope < 0)
    """,
    "grows a forest on all cores": """
        import numpy as np
        from sklearn.ensemble import RandomForestClassifier as Forest
        X, y = np.loadtxt('hands.csv', delimiter=',', skiprows=1).T
        forest = Forest(5, bootstrap=False, n_jobs=-1).fit(X[:, None], y)
        LIMIT = 1 + forest.predict(X[:, None]).sum()
    """,
    "searches a grid": """
        from sklearn.model_selection import GridSearchCV
        from sklearn.neighbors import KNeighborsRegressor as K
        X = [[n] for n in range(20)]
        LIMIT = GridSearchCV(K(), {'n_neighbors': [1, 2]}, n_jobs=2).fit(X, [5] * 20).predict([[1]])[0]
    """,
    "clusters and saves the model": """
        import joblib
        from sklearn.cluster import KMeans
        joblib.dump(KMeans(1).fit([[4], [6]]), 'model.joblib')
        LIMIT = joblib.load('model.joblib').cluster_centers_[0, 0]
    """,
    "boosts, and trains a network": """
        from sklearn.ensemble import HistGradientBoostingRegressor as Boost
        from sklearn.neural_network import MLPRegressor
        MLPRegressor(max_iter=2).fit([[0], [1]], [0, 1])
        LIMIT = Boost(max_iter=2).fit([[0], [1]], [5, 5]).predict([[0]])[0]
    """,
    "reads a table with pandas": """
        import pandas as pd
        table = pd.read_csv('hands.csv')
        table.to_csv('hands.csv')
        LIMIT = table.query('hit == 0').total.min()
    """,
}
"""Each sets `LIMIT` to 5."""

STOPPED = {
    "uses a process pool": ("import multiprocessing\nmultiprocessing.Pool(2).map(abs, [1])", blocked.PROCESS),
    "uses futures in processes": (
        "from concurrent.futures import ProcessPoolExecutor\nProcessPoolExecutor(1).submit(abs, 1).result()",
        blocked.PROCESS,
    ),
    "runs a program": ("import subprocess\nsubprocess.run(['true'])", blocked.PROCESS),
    "forks": ("import os\nos.fork() or os._exit(0)", blocked.PROCESS),
    "asks its own web server": (
        "import urllib.request\nurllib.request.urlopen('http://127.0.0.1:{port}')",
        blocked.NETWORK,
    ),
    "opens a socket": ("import socket\nsocket.socket().connect(('127.0.0.1', {port}))", blocked.NETWORK),
    "reads a file from its desktop": ("open('{outside}/notes.txt').read()", blocked.OUTSIDE),
    "logs to a fixed place": ("import logging\nlogging.basicConfig(filename='{outside}/bot.log')", blocked.OUTSIDE),
    "checks on its parent": ("import os\nos.kill(os.getppid(), 0)", blocked.SIGNAL),
    "never closes a file": ("files = [open('bot.log') for _ in range(100)]", blocked.OPEN_FILES),
    "saves a huge table": ("import os\nos.ftruncate(os.open('bot.log', os.O_RDWR), 40 << 20)", blocked.FILE_SIZE),
    "lowers its priority": ("import os\nos.setpriority(os.PRIO_PROCESS, 0, 19)", blocked.OTHER),
}
"""With the rule that each is told."""

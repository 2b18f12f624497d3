import sys; print(sys.version, ascii(sys.executable))

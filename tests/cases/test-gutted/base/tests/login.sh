grep -q login app.txt

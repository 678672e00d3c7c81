from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("web", "0007_account_language"),)

    operations = (migrations.AddField("mark", "is_excused", models.BooleanField(default=False)),)
